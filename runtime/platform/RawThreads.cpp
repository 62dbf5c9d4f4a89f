#include "runtime/platform/RawThreads.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"

#include <csignal>
#include <sched.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/wait.h>

// The C library's clone, under the name that sanitizers do not wrap.
extern "C" int libcClone(weft::platform::Routine *run, void *stack, int flags, void *argument,
                         ...) asm("__clone");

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
  const int child = libcClone(forkAgain, stack.top(), SIGCHLD, &job);
  if (child < 0)
    return -errno;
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
  return libcClone(run, stack_.top(), Flags, argument, &id_, nullptr, &id_) > 0 ? 0 : -EAGAIN;
}

void RawThread::join() {
  while (const std::uint32_t id = id_)
    waitWhileShared(id_, id);
}

int startHiddenProcess(Routine *run, void *argument, const WorkStack &stack) {
  if (!stack.bottom())
    return -ENOMEM;
  // The low byte of the flags is the signal that the parent gets at its end: none.
  const int child = libcClone(run, stack.top(), CLONE_UNTRACED, argument);
  if (child > 0)
    return child;
  return errno == EINVAL ? startOrphan(run, argument, stack) : -errno;
}

void awaitHiddenProcess(int id) { systemCall(SYS_wait4, id, nullptr, __WALL, nullptr); }

int runWithSpareDescriptors(Routine *run, void *argument) {
  Job job{run, argument};
  if (__libc_single_threaded && (job.result = run(argument)) != EMFILE)
    return job.result;
  return runWithOwnDescriptors(job) ? job.result : run(argument);
}

void runOnWorkStack(Routine *run, void *argument) {
  const WorkStack stack;
  if (!stack.bottom()) {
    run(argument);
    return;
  }
#if defined(__x86_64__)
  char *top = stack.top();
  asm volatile("mov %%rsp, %%rbx; mov %2, %%rsp; call *%1; mov %%rbx, %%rsp"
               : "+D"(argument), "+S"(run), "+d"(top)
               :
               : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3",
                 "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
                 "xmm14", "xmm15", "memory", "cc");
#elif defined(__aarch64__)
  register void *first asm("x0") = argument;
  register Routine *target asm("x1") = run;
  register char *top asm("x2") = stack.top();
  asm volatile("mov x19, sp; mov sp, %2; blr %1; mov sp, x19"
               : "+r"(first), "+r"(target), "+r"(top)
               :
               : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                 "x16", "x17", "x18", "x19", "x30", "memory", "cc");
#else
  run(argument);
#endif
}

} // namespace weft::platform
