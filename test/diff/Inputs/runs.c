// Each letter of the argument changes the run in one way.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *changes;
#define CHANGED(letter) (strchr(changes, letter) != NULL)

int price(int count) { return 30 * count; }
void discount(void) {}
void report(void *address, int pid) { (void)address, (void)pid; }

int order(int count) {
  if (count == 50 && CHANGED('c'))
    discount();
  if (count == 70 && CHANGED('x'))
    _exit(0);
  return price(count == 40 && CHANGED('v') ? 4 : count);
}

void *work(void *job) {
  const int *first = job;
  for (int round = 0; round < 10; ++round)
    price(*first == 2000 && round == 7 && CHANGED('w') ? -1 : *first + round);
  return NULL;
}

void *idle(void *unused) { return unused; }

#define RUN_THREAD(function, job)                                                                  \
  do {                                                                                             \
    pthread_t thread;                                                                              \
    pthread_create(&thread, NULL, function, job);                                                  \
    pthread_join(thread, NULL);                                                                    \
  } while (0)

int main(int argc, char **argv) {
  changes = argc > 1 ? argv[1] : "";
  static int jobs[] = {1000, 2000, 3000};
  for (int index = 0; index < 3; ++index)
    RUN_THREAD(work, &jobs[CHANGED('r') ? 2 - index : index]);
  if (CHANGED('t'))
    RUN_THREAD(idle, NULL);
  if (CHANGED('s'))
    usleep(300000);
  report(CHANGED('s') ? (void *)&argc : (void *)jobs, getpid());
  for (int count = 0; count < 100; ++count)
    order(count);
}
