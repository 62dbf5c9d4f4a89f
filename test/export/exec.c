// Two programs that ran under one pid are two processes on the time line.
// RUN: %weft_cc %s -o %t && %record %t
// RUN: trace-dump export --format=chrome %trace | FileCheck %s

// CHECK:      {"pid":[[PID:[0-9]+]],"tid":[[PID]],"ph":"M","name":"process_name"
// CHECK:      {"pid":[[PID]],"tid":[[PID]],"ts":{{.*}},"name":"main","args":{"exit":"open"
// CHECK-NEXT: {"pid":4194305,"tid":4194305,{{.*}}"name":"exec.c.tmp (pid [[PID]] on
// CHECK:      {"pid":4194305,"tid":4194305,"ts":{{.*}},"ph":"B","name":"main"}
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc == 1)
    execl(argv[0], argv[0], "again", NULL);
}
