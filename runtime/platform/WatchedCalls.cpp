// Exporting these functions would also catch their calls, but in dormant programs too, and never in
// a host that loads the runtime with a plugin.
#include "runtime/platform/WatchedCalls.h"

#include "runtime/platform/Imports.h"
#include "runtime/platform/Stacks.h"
#include "runtime/platform/Threads.h"

#include <pthread.h>
#include <sys/prctl.h>

// Under other names, since the headers turn one into another when hardening is on.
extern "C" {
void libcLongJump(void *, int) asm("longjmp");
void libcPlainJump(void *, int) asm("_longjmp");
void libcSignalJump(void *, int) asm("siglongjmp");
void libcCheckedJump(void *, int) asm("__longjmp_chk");
}

namespace weft::platform {
namespace {

constinit Watchers watchers{};
constinit std::uint64_t loadsCovered;

template <auto Function> void jump(void *buffer, int value) {
  watchers.beforeLongJump(buffer);
  original<Function>(buffer, value);
}

int createThread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                 void *argument) {
  if (pthread_attr_t enlarged; enlargeStack(attributes, enlarged) &&
                               original<pthread_create>(thread, &enlarged, run, argument) == 0)
    return 0;
  return original<pthread_create>(thread, attributes, run, argument);
}

int nameThread(pthread_t thread, const char *name) {
  // The kernel numbers a thread's clock after the thread, which may end once it has its name.
  clockid_t clock = 0;
  const bool exists = pthread_getcpuclockid(thread, &clock) == 0;
  const int failure = original<pthread_setname_np>(thread, name);
  if (exists && !failure)
    watchers.afterRename(~(clock >> 3), name);
  return failure;
}

int control(int option, const char *first, long second, long third, long fourth) {
  const int result = original<prctl>(option, first, second, third, fourth);
  if (option == PR_SET_NAME && result == 0)
    watchers.afterRename(threadId(), first);
  return result;
}

} // namespace

void setWatchers(const Watchers &newWatchers) { watchers = newWatchers; }

void watchLibraryCalls() {
  const Redirection redirections[] = {
      redirection<libcLongJump>("longjmp", jump<libcLongJump>),
      redirection<libcPlainJump>("_longjmp", jump<libcPlainJump>),
      redirection<libcSignalJump>("siglongjmp", jump<libcSignalJump>),
      redirection<libcCheckedJump>("__longjmp_chk", jump<libcCheckedJump>),
      redirection<pthread_create>("pthread_create", createThread),
      redirection<pthread_setname_np>("pthread_setname_np", nameThread),
      redirection<prctl>("prctl", control),
  };
  redirectImports(redirections, loadsCovered);
}

} // namespace weft::platform
