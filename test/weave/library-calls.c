// `calls` sees each call in the source, whatever the C library's headers and Clang make of it.
// DEFINE: %{calls} = --weft-calls=fopen,fread,fprintf,snprintf,atoi,getline,sscanf,memcpy,strlen,abs,toupper,htons,strtol,open,open64
// DEFINE: %{check} = -Werror %{calls} %s -o %t && %t && %record %t && %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cc -O0 %{check}
// RUN: %weft_cc -O2 %{check}
// RUN: %weft_cc -O2 -D_FORTIFY_SOURCE=3 -D_FILE_OFFSET_BITS=64 --weft-light %{check}
// RUN: %weft_cxx -x c++ -O2 -D_FORTIFY_SOURCE=2 %{check}

// A fortified function has the parameters that the source gave it.
// RUN: %weft_cc -O2 -D_FORTIFY_SOURCE=2 %{calls} %s -o %t && %record,values=all %t
// RUN: %replay --bare | FileCheck %s --check-prefix=VALUES
// VALUES: snprintf(__s="{{.*}}", __maxlen=16, __format="%d") = 1

// The optimiser still knows what a dormant call does.
// RUN: %weft_cc -O2 %{calls} -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR --implicit-check-not=no-builtin-
// IR: define {{.*}} @main

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <arpa/inet.h>
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words) {
  char bytes[16] = "", *line = NULL;
  size_t size = 0;
  int right = open64("/dev/null", O_RDONLY) >= 0 && open("/dev/null", O_RDONLY) >= 0;
  FILE *file = fopen("/dev/null", "r+");
  if (!file)
    return 1;
  right &= fread(bytes, 1, 8, file) + fread(bytes, 1, count, file) == 0;
  right &= getline(&line, &size, file) < 0;
  right &= fprintf(file, "%d", atoi("7")) == 1;
  right &= snprintf(bytes, sizeof bytes, "%d", count) == 1;
  right &= sscanf(bytes, "%d", &count) == 1;
  memcpy(bytes, "ab", 3);
  __builtin_memcpy(bytes, "cd", 3);
  if (strlen("abc") != 3)
    return 1;
  right &= abs(-2) == 2;
  right &= toupper(bytes[0]) == 'C';
  right &= htons(0) == 0;
  free(line);
  fclose(file);
  return !right;
}

// CHECK:      main() {
// CHECK-NEXT:   open{{(64)?}}()
// CHECK-NEXT:   open()
// CHECK-NEXT:   fopen()
// CHECK-NEXT:   fread()
// CHECK-NEXT:   fread()
// CHECK-NEXT:   getline()
// CHECK-NEXT:   atoi()
// CHECK-NEXT:   fprintf()
// CHECK-NEXT:   snprintf()
// CHECK-NEXT:   sscanf()
// CHECK-NEXT:   memcpy()
// CHECK-NEXT:   memcpy()
// CHECK-NEXT:   strlen()
// CHECK-NEXT:   abs()
// CHECK-NEXT:   toupper()
// CHECK-NEXT:   htons()
// CHECK-NEXT: }
