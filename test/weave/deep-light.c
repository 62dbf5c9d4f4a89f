// A recorded light call needs so little stack that 100,000 of them fit in the usual 8 MiB.
// RUN: %weft_cc -O2 --weft-light %s -o %t && ulimit -s 8192 && %record %t

static volatile int sink;

__attribute__((noinline)) void descend(int depth) {
  if (depth > 0)
    descend(depth - 1);
  sink = depth;
}

int main(void) { descend(100000); }
