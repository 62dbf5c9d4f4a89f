// Traces of awkward shapes: shapes SHAPE SIZE [differ]
// Each also has an object and an exception, so that every command of trace-dump has work to do.
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <weft/weft.hpp>

// For the shape "functions", the benchmark writes this and all that it calls.
[[gnu::weak]] void callEach();

static volatile long sink;
static pthread_barrier_t barrier;

struct Cart {
  Cart() { sink = 0; }
  ~Cart() { sink = items; }
  long add(long count) { return items += count; }
  long items = 0;
};

struct Failure {};

static void leaf() { sink = 1; }

static void fail() { throw Failure(); }

static void descend(long depth) {
  if (depth > 0)
    descend(depth - 1);
  leaf();
}

static void shop(long count) {
  Cart cart;
  cart.add(count);
  leaf();
}

static void recover() {
  try {
    fail();
  } catch (const Failure &) {
    weft::mark("recovered");
  }
}

static void *work(void * /*unused*/) {
  for (int round = 0; round < 10; ++round)
    descend(round);
  shop(1);
  return nullptr;
}

static void *workAndWait(void * /*unused*/) {
  work(nullptr);
  pthread_barrier_wait(&barrier);
  return work(nullptr);
}

static void *descendFrom(void *size) {
  descend(*static_cast<long *>(size));
  return nullptr;
}

// Every call has a path of its own.
template <int Side> static void branch(long size) {
  if (size > 1) {
    branch<0>(size / 2);
    branch<1>(size - size / 2);
  }
}

static pthread_t start(void *(*function)(void *), long *size, size_t stackBytes = 256 << 10) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  if (pthread_create(&thread, &attributes, function, size) != 0)
    abort();
  return thread;
}

static void runTogether(long threads) {
  pthread_barrier_init(&barrier, nullptr, threads);
  pthread_t *const started = new pthread_t[threads];
  for (long index = 0; index < threads; ++index)
    started[index] = start(workAndWait, nullptr);
  for (long index = 0; index < threads; ++index)
    pthread_join(started[index], nullptr);
  delete[] started;
}

static void runProcess() {
  if (fork() == 0) {
    work(nullptr);
    exit(0);
  }
  wait(nullptr);
}

int main(int argc, char **argv) {
  if (argc < 3)
    return 2;
  const auto is = [&](const char *shape) WEFT_SKIP { return strcmp(argv[1], shape) == 0; };
  long size = strtol(argv[2], nullptr, 10);
  shop(7321);
  if (is("deep"))
    pthread_join(start(descendFrom, &size, 1 << 30), nullptr);
  else if (is("paths"))
    branch<0>(size / 2);
  else if (is("functions"))
    callEach();
  else if (is("threads at once"))
    runTogether(size);
  else if (is("calls"))
    for (long round = 0; round < size / 16; ++round)
      descend(round % 15);
  else
    for (long count = 0; count < size; ++count)
      if (is("threads"))
        pthread_join(start(work, nullptr), nullptr);
      else if (is("processes"))
        runProcess();
      else if (is("objects"))
        shop(count);
      else
        recover();
  recover();
  if (argc > 3)
    leaf();
}
