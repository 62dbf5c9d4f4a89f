// A process ends when its last thread does, and a service thread would prevent that. So once the
// main thread has called pthread_exit, a keeper thread watches for the program's last thread to
// end, and calls exit as the C library would have. Unlike a service it shares the program's
// descriptors, which exit still needs.
#include "runtime/platform/ServiceThread.h"

#include "runtime/platform/Clock.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"

#include <csignal>
#include <cstdlib>
#include <pthread.h>
#include <sys/prctl.h>

namespace weft::platform {
namespace {

constexpr std::uint64_t KeeperPeriodNs = 50'000'000;

constinit std::atomic<std::uint32_t> serviceCount;
constinit std::atomic<bool> mainIsWatched;

struct Launch {
  const char *name;
  void (*run)(void *);
  void *argument;
  std::atomic<std::uint32_t> started;
};

// The C library unblocks its own signals in a new thread, and leaves them so here.
void blockProgramSignals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
}

int spawn(void *(*run)(void *), void *argument) {
  const SignalMask previous = blockSignals();
  pthread_t thread;
  const int failure = pthread_create(&thread, nullptr, run, argument);
  if (failure == 0)
    pthread_detach(thread);
  restoreSignals(previous);
  return -failure;
}

void *keep(void * /*unused*/) {
  blockProgramSignals();
  systemCall(SYS_prctl, PR_SET_NAME, "weft-keeper");
  // A service is counted only once it exists, and its starter lives until then.
  for (;; sleepNs(KeeperPeriodNs))
    if (const std::uint32_t services = serviceCount; liveThreadCount() == services + 1)
      std::exit(0);
}

void startKeeper(void * /*unused*/) { spawn(keep, nullptr); }

void watchMainThread() {
  if (mainIsWatched.exchange(true))
    return;
  pthread_key_t key;
  if (threadId() != processId() || pthread_key_create(&key, startKeeper) != 0 ||
      pthread_setspecific(key, &mainIsWatched) != 0)
    startKeeper(nullptr);
}

void *serve(void *pointer) {
  auto &launch = *static_cast<Launch *>(pointer);
  const auto run = launch.run;
  void *const argument = launch.argument;
  blockProgramSignals();
  systemCall(SYS_prctl, PR_SET_NAME, launch.name);
  leaveSharedDescriptors();
  ++serviceCount;
  launch.started = 1;
  wakeOne(launch.started);
  run(argument);
  return nullptr;
}

} // namespace

int startServiceThread(const char *name, void (*run)(void *), void *argument) {
  Launch launch{name, run, argument, 0};
  if (const int failure = spawn(serve, &launch))
    return failure;
  while (launch.started == 0)
    waitWhile(launch.started, 0);
  watchMainThread();
  return 0;
}

void forgetServiceThreads() {
  serviceCount = 0;
  mainIsWatched = false;
}

} // namespace weft::platform
