// Traces of awkward shapes: shapes deep|threads|processes|paths SIZE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long sink;

static void leaf(void) { ++sink; }

static void descend(long depth) {
  if (depth > 0)
    descend(depth - 1);
  leaf();
}

static void *work(void *unused) {
  for (int round = 0; round < 20; ++round)
    descend(round);
  return unused;
}

static void right(long size);

// Every call has a path of its own.
static void left(long size) {
  if (size > 1) {
    left(size / 2);
    right(size - size / 2);
  }
}

static void right(long size) {
  if (size > 1) {
    left(size / 2);
    right(size - size / 2);
  }
}

static void *descendFrom(void *size) {
  for (int round = 0; round < 5; ++round)
    descend(*(long *)size);
  return NULL;
}

static void runThread(void *(*function)(void *), long *size, size_t stackBytes) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  if (pthread_create(&thread, &attributes, function, size) != 0)
    abort();
  pthread_join(thread, NULL);
}

static void runProcess(void) {
  if (fork() == 0) {
    work(NULL);
    exit(0);
  }
  wait(NULL);
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  long size = strtol(argv[2], NULL, 10);
  if (strcmp(argv[1], "deep") == 0)
    runThread(descendFrom, &size, 1 << 30);
  else if (strcmp(argv[1], "paths") == 0)
    left(size);
  else if (strcmp(argv[1], "threads") == 0)
    for (long count = 0; count < size; ++count)
      runThread(work, &size, 1 << 20);
  else
    for (long count = 0; count < size; ++count)
      runProcess();
}
