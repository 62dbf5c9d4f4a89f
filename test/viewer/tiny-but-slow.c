// The report does not advise dropping a function that is nearly always tiny, but has the slow call.
// RUN: %weft_cc -O2 %s -o %t && %record %t && %report | FileCheck %s --implicit-check-not=WEFT=
// CHECK: 20000 {{.*}} persist
#include <unistd.h>

static volatile int sink;

void persist(int id) {
  if (id == 13000)
    usleep(20000);
  sink = id;
}

int main(void) {
  for (int id = 0; id < 20000; ++id)
    persist(id);
}
