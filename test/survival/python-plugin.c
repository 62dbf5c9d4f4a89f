// Python loads a woven library late, and calls it from its own threads and from a forked child.
// RUN: %fresh && %weft_cc -O2 -shared -fPIC %s -o exact.so
// RUN: %weft_cc -O2 -shared -fPIC --weft-light %s -o light.so
// RUN: python3 %S/Inputs/host.py ./exact.so | grep -x 'total 4000'
// RUN: %record python3 %S/Inputs/host.py ./exact.so 2>&1 | grep -x 'total 4000'
// RUN: %report --format=json | FileCheck %s
// RUN: %record python3 %S/Inputs/host.py ./light.so 2>&1 | grep -x 'total 4000'
// RUN: %report --format=json | FileCheck %s

// CHECK: "lost_events": 0
// CHECK: "name": "twice", {{.*}}"calls": 3000, {{.*}}"callers": {"plugin_run": 3000}

__attribute__((noinline)) int twice(int value) { return 2 * value; }

int plugin_run(int value) { return twice(value) + 2; }
