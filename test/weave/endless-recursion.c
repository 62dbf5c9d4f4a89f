// A thread's spare stack has an end too.
// RUN: %weft_cc -O2 -pthread %s -o %t && %record not --crash %t

#include <pthread.h>

static volatile int forever = 1;

__attribute__((noinline)) void *descend(void *result) {
  if (forever)
    descend(result);
  forever = 1;
  return result;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread;
  return pthread_create(&thread, &attributes, descend, NULL) || pthread_join(thread, NULL);
}
