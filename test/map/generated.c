// Weft's own code is marked as generated, and named after its function where it has just one.
// RUN: %weft_cc -O2 -g %s -o %t.exact && weft map %t.exact | FileCheck %s --check-prefix=EXACT
// EXACT-DAG: {{[0-9]}} scale {{.*}}generated.c:
// EXACT-DAG: {{[0-9]}} __weft_twin_{{[0-9A-F]+}} [generated]
// EXACT-DAG: {{[0-9]}} twice [generated: __weft_body.twice]

// RUN: %weft_cc --weft-light -O2 -g %s -o %t.light
// RUN: weft map %t.light scale | FileCheck %s --check-prefix=LIGHT
// LIGHT:      [[#%#x,STUB:]] [[#%u,SIZE:]] scale [generated: __weft_stub.scale]
// LIGHT-NEXT: [[#%#x,STUB + SIZE]] [[#]] scale {{.*}}generated.c:

// llvm-symbolizer knows nothing of the stubs.
// RUN: python3 %S/Inputs/check_map.py %t.exact
// RUN: python3 %S/Inputs/check_map.py --addresses=0 %t.light

int scale(int value) { return value * 3; }

// No symbol stands for this one, so its twin calls a copy.
inline __attribute__((always_inline)) int twice(int value) { return value * 2; }

int main(int argc, char **argv) { return scale(twice(argc)); }
