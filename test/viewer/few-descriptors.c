// Every command gives the same answer for a folder that has more traces than there are descriptors.
// RUN: %fresh && %weft_cc %s -o forks && env WEFT=trace:dir=traces ./forks
// RUN: for command in 'diff traces' 'info --verify' replay report graph stack \
// RUN:     'export --format=jsonl' 'export --format=folded -o /dev/stdout'; do \
// RUN:   trace-dump $command traces > expected 2>&1; \
// RUN:   for limit in 6 32; do \
// RUN:     prlimit --nofile=$limit trace-dump $command traces > found 2>&1 \
// RUN:       && diff expected found || exit 1; \
// RUN:   done; \
// RUN: done
// RUN: trace-dump report --format=csv traces | grep -w handle | grep -w 40
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int handle(int request) { return request < 0; }

int main(void) {
  for (int request = 0; request < 40; ++request) {
    if (fork() == 0)
      (request % 2 ? exit : _exit)(handle(request));
    wait(NULL);
  }
}
