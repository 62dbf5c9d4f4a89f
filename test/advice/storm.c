// Attaching and detaching against running threads: once advice is detached, it runs nowhere.
// REQUIRES: llvm22, x86_64
// RUN: %weft_cc -O1 -g -pthread -I%S/Inputs -fsanitize=thread %s -o %t.tsan && %t.tsan
// RUN: %weft_cc -O1 -g -pthread -I%S/Inputs -fsanitize=address %s -o %t.asan && %t.asan
#include "expect.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>
#include <weft/weft.h>

enum { Workers = 2, Attachers = 2, Rounds = 300 };

struct tally {
  int step;
  atomic_int runs;
  // Plain, so that ThreadSanitizer sees a detach that does not order them.
  long by_worker[Workers];
};

static atomic_bool done;
static _Thread_local long worker;

static int inner(int value) { return value + 1; }
static int outer(int value) { return inner(value) + 1; }

static void count(weft_call *call, void *data) {
  struct tally *tally = data;
  EXPECT(weft_call_argument(call, 0, NULL, NULL));
  tally->by_worker[worker] += tally->step;
  atomic_fetch_add_explicit(&tally->runs, 1, memory_order_relaxed);
}

static void wrap(weft_call *call, void *data) {
  weft_proceed(call);
  count(call, data);
}

static void *work(void *number) {
  worker = (long)number;
  for (int value = 0; !atomic_load_explicit(&done, memory_order_relaxed); value = (value + 1) % 99)
    EXPECT(outer(value) == value + 2);
  return NULL;
}

static void *storm(void *unused) {
  for (int round = 0; round < Rounds; ++round) {
    struct tally *tally = calloc(1, sizeof *tally);
    tally->step = 1;
    weft_advice_spec spec = {
        .pointcut = "inner,outer", .data = tally, .under = round % 3 ? NULL : "outer"};
    if (round % 2)
      spec.instead = wrap;
    else
      spec.before = spec.after = count;
    weft_advice *advice = weft_attach(&spec, NULL);
    EXPECT(advice);
    while (round % 10 < 2 && atomic_load_explicit(&tally->runs, memory_order_relaxed) == 0)
      usleep(50);
    weft_detach(advice);
    EXPECT(tally->by_worker[0] + tally->by_worker[1] == tally->runs);
    free(tally);
  }
  return unused;
}

int main(void) {
  pthread_t threads[Workers + Attachers];
  for (long index = 0; index < Workers + Attachers; ++index)
    pthread_create(&threads[index], NULL, index < Workers ? work : storm, (void *)index);
  for (int index = Workers + Attachers; index-- > 0;) {
    done = index < Workers;
    pthread_join(threads[index], NULL);
  }
}
