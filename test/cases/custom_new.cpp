// The program replaces operator new and counts its uses. None may come from Weft.
// FLAGS: -pthread
// EXIT: 0
// CALLS: make_number 20000
// CALLS: take_block 20000
// PARENT: make_number worker
#include <cstdio>
#include <cstdlib>
#include <pthread.h>

static int *volatile latest;
static volatile int blocks;

[[gnu::noinline]] void *take_block(std::size_t size) {
  blocks = blocks + 1;
  return std::malloc(size);
}

[[gnu::noinline]] void *operator new(std::size_t size) {
  void *block = take_block(size);
  if (!block)
    std::abort();
  return block;
}

void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, std::size_t) noexcept { std::free(block); }

[[gnu::noinline]] void make_number(int value) {
  latest = new int(value);
  delete latest;
}

void *worker(void *) {
  for (int value = 0; value < 20000; ++value)
    make_number(value);
  return nullptr;
}

int main() {
  pthread_t thread;
  pthread_create(&thread, nullptr, worker, nullptr);
  pthread_join(thread, nullptr);
  std::printf("blocks %d\n", blocks);
}
