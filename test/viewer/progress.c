// Long work shows a bar on a terminal and wipes it, unless the output may land on that terminal too.
// RUN: %weft_cc -O2 %s -o %t && %record %t && %fresh && mkfifo pipe
// The export takes a second, because that is how long its reader waits after the first byte.
// DEFINE: %{slowly} = { head -c1; sleep 1; cat; } > /dev/null
// DEFINE: %{export} = trace-dump export --format=csv %trace

// RUN: %{terminal} bash -c '%{slowly} < pipe & %{export} -o pipe; wait' | tr '\r' '\n' | FileCheck %s --strict-whitespace
// CHECK:     {{^\[#+ *\] +[0-9]+%$}}
// CHECK:     {{^ {37}$}}
// CHECK-NOT: #

// RUN: %{terminal} bash -c '%{export} | %{slowly}' | wc -c | grep -x 0
// RUN: %{terminal} bash -mc '%{export} -o pipe & %{slowly} < pipe; wait' | not grep -F '%%'
// RUN: bash -c '%{slowly} < pipe & %{export} -o pipe; wait' 2>&1 | wc -c | grep -x 0

void step(void) {}

int main(void) {
  for (int round = 0; round < 300000; ++round)
    step();
}
