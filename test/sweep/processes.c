// Each process counts its own calls. Every one of them is failed, and its crash is seen, whatever the
// command's status.
// RUN: %weft_cc -g --weft-calls=malloc %s -o %t
// RUN: not weft sweep --fail malloc sh -c '%t && %t careless 2>/dev/null | cat' | FileCheck %s
// RUN: not weft sweep --fail malloc %t fork child | FileCheck %s
// CHECK:      crashed  malloc in careless, {{.*}}: one of its processes died of SIGSEGV
// CHECK-NEXT:          WEFT='inject:malloc,return=null,errno=ENOMEM,nth=1,path={{[0-9]+}}'
// CHECK-NEXT: failed   malloc in careful,
// CHECK:      2 runs: 1 crashed, 1 failed
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int careful(void) {
  char *text = malloc(1);
  const int status = text ? 0 : 1;
  free(text);
  return status;
}

static int careless(void) {
  volatile char *text = malloc(1);
  *text = 0;
  free((void *)text);
  return 0;
}

int main(int argc, char **argv) {
  if (argc == 2 || (argc == 3 && fork() == 0))
    return careless();
  wait(NULL);
  return careful();
}
