// `sample` charges time to inlined functions: on other threads, in children, and in libraries that
// have since been unloaded.
// REQUIRES: llvm22
// RUN: %fresh
// RUN: %clang -O2 -g -shared -fPIC %S/Inputs/plugin.c -o first.so
// RUN: %clang -O2 -g -shared -fPIC -DNAME=other -DHELPER=otherHelper %S/Inputs/plugin.c -o other.so
// RUN: %weft_cc --weft-light -O2 -g %s -o program

// RUN: env WEFT=sample ./program 2>&1 | FileCheck %s
// CHECK:      program (pid [[#]]): [[#]] ms of CPU time in [[#]] samples
// CHECK-NEXT: self ms inlined function
// CHECK-NEXT: {{(9.|100)}}.{{.}}% [[#]] 100% churn sample.c:[[#]]
// CHECK:      program (pid
// CHECK-DAG:  {{[1-4].}}.{{.}}% [[#]] 100% churn sample.c:[[#]]
// CHECK-DAG:  {{[1-4].}}.{{.}}% [[#]] 100% firstHelper plugin.c:1{{[23]}}
// CHECK-DAG:  {{[1-4].}}.{{.}}% [[#]] 100% otherHelper plugin.c:1{{[23]}}

// An old file is replaced, and both processes add to the new one.
// RUN: echo stale > run.folded && env WEFT=sample:to=run.folded,rate=500 ./program
// RUN: FileCheck %s --check-prefix=FOLDED --implicit-check-not=stale < run.folded
// FOLDED-DAG: ;main;work;churn [[#]]
// FOLDED-DAG: ;onThread;work;churn [[#]]
// FOLDED-DAG: ;main;useLibrary;first;firstHelper [[#]]
// FOLDED-DAG: ;main;useLibrary;other;otherHelper [[#]]

// With a pointcut, time goes to the innermost function that it selects.
// RUN: env WEFT=sample:program,-churn ./program 2>&1 | grep -v '(pid ' \
// RUN:   | FileCheck %s --check-prefix=SELECTED --implicit-check-not=churn --implicit-check-not=Helper
// SELECTED: % useLibrary sample.c:

// RUN: refused() { status=0; WEFT=sample:$1 ./program 2>&1 || status=$?; test $status = 2; }
// RUN: (refused rate=0 && refused format=svg && refused to=no/where && refused tag:hot) | \
// RUN:   FileCheck %s --check-prefix=REFUSED
// REFUSED:      rate= is in samples a second
// REFUSED-NEXT: format= is report or folded
// REFUSED-NEXT: cannot write to 'no/where'
// REFUSED-NEXT: needs base classes, tags or declarations
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { Rounds = 10000000, Turn = CLOCKS_PER_SEC / 8 };

static volatile unsigned sink;

static inline __attribute__((always_inline)) void churn(void) {
  for (long round = 0; round < Rounds; ++round)
    sink = sink * 3 + 1;
}

__attribute__((noinline)) static void work(void) {
  for (const clock_t start = clock(); clock() - start < Turn;)
    churn();
}

static void *onThread(void *unused) {
  work();
  return NULL;
}

static void useLibrary(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_NOW);
  void (*function)(long) = (void (*)(long))dlsym(library, name);
  for (const clock_t start = clock(); clock() - start < Turn;)
    function(Rounds);
  dlclose(library);
}

int main(void) {
  if (fork() == 0) {
    work();
    return 0;
  }
  wait(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, onThread, NULL);
  pthread_join(thread, NULL);
  useLibrary("./first.so", "first");
  useLibrary("./other.so", "other");
}
