// Whatever `weft sites` cannot list gets one line that says why.
// REQUIRES: llvm22
// RUN: %fresh
// RUN: %weft_cc -c %s -o object.o && %weft_cc object.o -o woven && %clang %s -o plain
// RUN: head -c 3000 woven > short && llvm-objcopy --only-keep-debug woven debug
// RUN: echo '#!/bin/sh' > script
// RUN: for file in missing . %s script object.o plain short debug; do \
// RUN:   not weft sites $file 2>> errors || exit 1; done
// RUN: not weft sites woven 'main(' 2>> errors
// RUN: not weft sites woven -- -main 2>> errors
// RUN: not weft sites woven 'jv_parse*' 2>> errors
// RUN: FileCheck %s < errors

// CHECK:      weft: cannot read missing: No such file
// CHECK-NEXT: weft: . is not a regular file
// CHECK-NEXT: .c is not an ELF file
// CHECK-NEXT: weft: script is a script; give the program that it runs
// CHECK-NEXT: weft: object.o is an object file
// CHECK-NEXT: weft: plain is not woven; build it with weft-cc
// CHECK-NEXT: weft: short is a damaged ELF file
// CHECK-NEXT: weft: debug holds only debug information
// CHECK-NEXT: weft: 'main(', column 5: expected a ')'
// CHECK-NEXT: weft: the pointcut leaves none of the functions selected
// CHECK-NEXT: weft: 'jv_parse*' matched nothing{{$}}
// CHECK-NEXT: weft: only this file is listed, not the libraries that it loads

int main(void) { return 0; }
