// `weft ctl` reaches a program that blocks every signal and has cancelled a thread, and does not make
// its system call fail.
// REQUIRES: x86_64
// RUN: %fresh && %weft_cc -pthread %s -o program && env WEFT=control ./program 3>&1 | FileCheck %s
// RUN: trace-dump replay --bare | grep -x 'afterwards()'

// CHECK: tracing afterwards into
// CHECK: epoll_wait gave 1
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

void afterwards(void) {}

static void *idle(void *unused) {
  pause();
  return unused;
}

int main(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, idle, NULL);
  pthread_cancel(thread);
  pthread_join(thread, NULL);

  // NOLINTNEXTLINE(bugprone-command-processor)
  FILE *const steering = popen("sleep 0.2; weft ctl $PPID on afterwards >&3; echo", "r");
  const int waiter = epoll_create1(0);
  struct epoll_event event = {.events = EPOLLIN};
  epoll_ctl(waiter, EPOLL_CTL_ADD, fileno(steering), &event);
  printf("epoll_wait gave %d\n", epoll_wait(waiter, &event, 1, -1));
  afterwards();
}
