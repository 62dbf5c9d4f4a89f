// An ordinary fork-safe library: it holds its one lock across fork, and while it runs a callback.
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

__attribute__((constructor)) static void init(void) { pthread_atfork(lock, unlock, unlock); }

void with_registry(void (*visit)(void *), void *data) {
  lock();
  visit(data);
  unlock();
}
