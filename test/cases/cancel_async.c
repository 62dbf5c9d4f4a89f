// Threads are cancelled at arbitrary instructions of their calls, on a stack full of old data.
// FLAGS: -pthread
// NEEDS: trampoline a twin that is cancelled as it calls its first hook has no valid frame yet
// EXIT: 0
// CALLS: worker 400
// CALLS: on_cleanup 400
// PARENT: on_cleanup worker if glibc
// musl runs the handler without unwinding.
// PARENT: on_cleanup on_timer unless glibc
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

static volatile int sink, cleanups, room_bytes = 256;
static void *(*volatile fill)(void *, int, size_t) = memset;

__attribute__((noinline)) void spin_once(void) { sink++; }

__attribute__((noinline)) void on_cleanup(void *unused) { cleanups++; }

// Only the worker takes the signal, so it is cancelled wherever the timer finds it.
static void on_timer(int number) { pthread_cancel(pthread_self()); }

static void mask_timer(int how) {
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGALRM);
  pthread_sigmask(how, &timer, NULL);
}

void *worker(void *byte) {
  pthread_cleanup_push(on_cleanup, NULL);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  mask_timer(SIG_UNBLOCK);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50}, NULL);
  for (;;) {
    {
      // The next call's frame will lie here.
      char room[room_bytes];
      fill(room, (int)(size_t)byte, sizeof room);
    }
    spin_once();
  }
  pthread_cleanup_pop(0);
}

int main(void) {
  signal(SIGALRM, on_timer);
  mask_timer(SIG_BLOCK);
  for (size_t round = 0; round < 400; round++) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, (void *)(round % 5));
    pthread_join(thread, NULL);
  }
  printf("cleanups %d\n", cleanups);
}
