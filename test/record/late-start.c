// A writer that starts late keeps no copy of the program's memory.
// RUN: %fresh && %weft_cc %s -o program && ./program | FileCheck %s
// CHECK: the writer has under 16 MiB
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/trace.h>

static long numberIn(const char *path, const char *label) {
  char text[4096] = "";
  FILE *const file = fopen(path, "r");
  if (!file || fread(text, 1, sizeof text - 1, file) == 0 || !strstr(text, label))
    abort();
  fclose(file);
  return strtol(strstr(text, label) + strlen(label), NULL, 10);
}

int main(void) {
  enum { Bytes = 128 << 20 };
  char *volatile large = memset(malloc(Bytes), 1, Bytes);
  if (!weft_trace_start("", NULL))
    abort();
  char path[64];
  snprintf(path, sizeof path, "/proc/%ld/status", numberIn("/proc/thread-self/children", ""));
  printf("the writer has %s 16 MiB\n", numberIn(path, "VmRSS:") < 16 << 10 ? "under" : "over");
  free(large);
}
