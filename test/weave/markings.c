// Neither weaving nor the object that the wrappers link in takes a program's CET marking away.
// REQUIRES: x86_64
// RUN: %weft_cc -O2 -fcf-protection -c %s -o %t.exact.o
// RUN: %weft_cc -O2 -fcf-protection --weft-light -DLIGHT -c %s -o %t.light.o
// RUN: ld -r %t.exact.o %t.light.o --whole-archive %prefix/lib/libweft_start.a -o %t.o
// RUN: llvm-readelf -n %t.o | FileCheck %s
// CHECK: IBT, SHSTK

#ifdef LIGHT
int light(void) { return 1; }
#else
int exact(void) { return 0; }
#endif
