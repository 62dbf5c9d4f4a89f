// Children start by vfork, posix_spawn, system and popen. One makes calls on its parent's stack.
// NEEDS: native an emulator turns vfork into fork, and cannot run its own programs through exec
// EXIT: 0
// CALLS: prepare_child 10000
// CALLS: child_work 4
// CALLS: after_child 4
// PARENT: after_child main
// PARENT: after_vfork by_vfork
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;
static volatile int sink;

__attribute__((noinline)) int child_work(void) { return ++sink + 4; }

__attribute__((noinline)) void prepare_child(void) { sink++; }

__attribute__((noinline)) void become_child(char **arguments) {
  for (int step = 0; step < 10000; step++)
    prepare_child();
  execv(arguments[0], arguments);
  _exit(1);
}

__attribute__((noinline)) int after_vfork(void) {
  int status = 0;
  wait(&status);
  return status;
}

__attribute__((noinline)) int by_vfork(char **arguments) {
  if (vfork() == 0)
    become_child(arguments);
  return after_vfork();
}

__attribute__((noinline)) void after_child(int status) { printf("status %#x\n", status); }

int main(int argc, char **argv) {
  if (argc > 1)
    return child_work();
  char *arguments[] = {argv[0], "child", NULL};
  after_child(by_vfork(arguments));

  pid_t child;
  int status = 0;
  posix_spawn(&child, argv[0], NULL, NULL, arguments, environ);
  wait(&status);
  after_child(status);

  setenv("PROGRAM", argv[0], 1);
  after_child(system("\"$PROGRAM\" child"));
  after_child(pclose(popen("\"$PROGRAM\" child", "r")));
  return 0;
}
