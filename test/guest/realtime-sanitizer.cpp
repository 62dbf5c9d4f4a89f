// Recording calls nothing that RealtimeSanitizer forbids, even when it needs another buffer.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cxx -O1 -fsanitize=realtime %s -o realtime
// RUN: env WEFT=trace:dir=ring,ring=256K ./realtime && env WEFT=trace:dir=disk ./realtime
// RUN: trace-dump report --format=csv disk | grep -w gain | grep -w 300000

static int gain(int sample) noexcept [[clang::nonblocking]] { return sample * 2; }

static long render(int samples) noexcept [[clang::nonblocking]] {
  long sum = 0;
  while (samples-- > 0)
    sum += gain(samples);
  return sum;
}

int main() { return render(300'000) != 300'000L * 299'999; }
