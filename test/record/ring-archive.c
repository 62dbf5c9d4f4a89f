// Under overhead=, the writer compresses the older part of a ring, which then holds many times the
// calls in the same space. They are all there in a snapshot, while the process runs, and after the
// writer has died.
// RUN: %fresh
// RUN: %weft_cc -O2 %s -o program
// DEFINE: %{check} = python3 %S/Inputs/check_archive.py
// DEFINE: %{run} = env WEFT=trace:ring=2M,overhead=1000%%,values=step,keep=1,dir=out ./program

// RUN: %{run} 'trace-dump replay --bare out > live.txt && du -sbc out/.*.buffers > size.txt'
// RUN: trace-dump replay --bare out | %{check}
// RUN: trace-dump replay --bare out/*.snapshot-150.weft | %{check}
// RUN: %{check} < live.txt
// RUN: test $(tail -1 size.txt | cut -f1) -le 2700000

// RUN: rm -r out && %{run} 'mkdir copy && cp -L out/* out/.*.buffers copy'
// RUN: trace-dump replay --bare copy | %{check}
#include <stdlib.h>
#include <weft/trace.h>

static volatile int sink;

__attribute__((noinline)) void step(int number) { sink = number; }

__attribute__((noinline)) int phase(const char *command) {
  for (int number = 0; number < 600000; ++number) {
    step(number);
    // A ring does not wait for the writer, but a snapshot does, however busy the machine is.
    if (number % 4000 == 3999 && !weft_trace_snapshot(NULL, 0, NULL))
      return 1;
  }
  unsetenv("WEFT");
  return system(command); // NOLINT(bugprone-command-processor)
}

int main(int argc, char **argv) { return argc < 2 || phase(argv[1]) != 0; }
