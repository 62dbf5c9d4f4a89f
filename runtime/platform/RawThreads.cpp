#include "runtime/platform/RawThreads.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Stacks.h"
#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"

#include <csignal>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

namespace weft::platform {
namespace {

struct Job {
  Routine *run;
  void *argument;
  int result = 0;
  std::uint32_t thread = 0;
};

// qemu-user knows only the usual fork. The copy is orphaned, so that the program cannot wait for it.
int startOrphan(Routine *run, void *argument, const WorkStack &stack) {
  const auto forkAgain = [](void *pointer) {
    const Job &job = *static_cast<Job *>(pointer);
    return systemCall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0 ? job.run(job.argument) : 0;
  };
  Job job{run, argument};
  const int child = weftClone(SIGCHLD, stack.top(), nullptr, forkAgain, &job);
  if (child < 0)
    return child;
  awaitHiddenProcess(child);
  discardPendingSignal(SIGCHLD);
  return 0;
}

bool runWithOwnDescriptors(Job &job) {
  const auto serve = [](void *pointer) {
    Job &own = *static_cast<Job *>(pointer);
    own.thread = threadId();
    leaveSharedDescriptors();
    own.result = own.run(own.argument);
    return 0;
  };
  RawThread thread;
  if (thread.start(serve, &job) != 0)
    return false;
  thread.join();
  // The kernel counts a thread for a moment longer, and `unshare` would refuse meanwhile.
  while (threadExists(job.thread))
    systemCall(SYS_sched_yield);
  return true;
}

} // namespace

WorkStack::WorkStack() : bottom_(static_cast<char *>(mapPages(Bytes))) {
  if (bottom_)
    systemCall(SYS_mprotect, bottom_, pageBytes(), PROT_NONE);
}

WorkStack::~WorkStack() {
  if (bottom_)
    unmapPages(bottom_, Bytes);
}

int RawThread::start(Routine *run, void *argument) {
  constexpr int Flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                        CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
  if (!stack_.bottom())
    return -ENOMEM;
  return weftClone(Flags, stack_.top(), &id_, run, argument) > 0 ? 0 : -EAGAIN;
}

void RawThread::join() {
  while (const std::uint32_t id = id_)
    waitWhileShared(id_, id);
}

int startHiddenProcess(Routine *run, void *argument, const WorkStack &stack) {
  if (!stack.bottom())
    return -ENOMEM;
  // The low byte of the flags is the signal that the parent gets at its end: none.
  const int child = weftClone(CLONE_UNTRACED, stack.top(), nullptr, run, argument);
  return child == -EINVAL ? startOrphan(run, argument, stack) : child;
}

void awaitHiddenProcess(int id) { systemCall(SYS_wait4, id, nullptr, __WALL, nullptr); }

int runWithSpareDescriptors(Routine *run, void *argument) {
  Job job{run, argument};
  if (isKnownSingleThreaded() && (job.result = run(argument)) != EMFILE)
    return job.result;
  return runWithOwnDescriptors(job) ? job.result : run(argument);
}

void runOnWorkStack(Routine *run, void *argument) {
  const WorkStack stack;
  if (!stack.bottom()) {
    run(argument);
    return;
  }
  Job job{run, argument};
  const auto serve = [](void *own) {
    static_cast<Job *>(own)->run(static_cast<Job *>(own)->argument);
  };
  callOnStack(&job, serve, stack.top());
}

} // namespace weft::platform
