// For each character that it reads: 'f' forks a child that takes over, and any other calls both
// functions. It answers with its process id.
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) void red(char command) { sink += command; }
__attribute__((noinline)) void blue(char command) { sink -= command; }

int main(void) {
  for (char command; read(0, &command, 1) == 1;) {
    if (command != 'f') {
      red(command);
      blue(command);
    } else if (fork() != 0) {
      return wait(NULL) < 0;
    }
    printf("%d\n", getpid());
    fflush(stdout);
  }
}
