// Exporting these functions would also catch their calls, but in dormant programs too, and never in
// a host that loads the runtime with a plugin.
#include "runtime/platform/WatchedCalls.h"

#include "runtime/platform/Imports.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Threads.h"
#include "runtime/platform/WatchedSwitches.h"

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

// Under other names, since the headers turn one into another when hardening is on.
extern "C" {
void libcLongJump(void *, int) asm("longjmp");
void libcPlainJump(void *, int) asm("_longjmp");
void libcSignalJump(void *, int) asm("siglongjmp");
// Not every C library has these.
[[gnu::weak]] void libcCheckedJump(void *, int) asm("__longjmp_chk");
[[gnu::weak]] int libcExecuteAt(int, const char *, char *const *, char *const *,
                                int) asm("execveat");
}

namespace weft::platform {
namespace {

constinit Watchers watchers{};
void (*beforeExitAtOnce)();

template <auto Function> void jump(void *buffer, int value) {
  watchers.beforeLongJump(buffer);
  original<Function>(buffer, value);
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

int cancelThread(pthread_t thread) {
  const int failure = original<pthread_cancel>(thread);
  watchers.afterCancel();
  return failure;
}

template <auto Function> void exitAtOnce(int status) {
  if (beforeExitAtOnce)
    beforeExitAtOnce();
  if (watchers.beforeEnding)
    watchers.beforeEnding(Ending::Exit);
  original<Function>(status);
}

template <auto Function, class... Arguments> int execute(Arguments... arguments) {
  watchers.beforeEnding(Ending::Exec);
  const int result = original<Function>(arguments...);
  const int failure = errno;
  watchers.beforeEnding(Ending::None);
  errno = failure;
  return result;
}

using Texts = char *const *;

// Variadic arguments cannot be passed on, so `Function` is the exec that takes them as an array.
template <auto Function, bool TakesEnvironment = false>
int executeList(const char *file, char *first, ...) {
  std::va_list rest;
  va_start(rest, first);
  std::size_t count = 1;
  for (const char *next = first; next; next = va_arg(rest, char *))
    ++count;
  va_end(rest);

  auto **const arguments = static_cast<char **>(__builtin_alloca(count * sizeof(char *)));
  va_start(rest, first);
  for (std::size_t index = 0; index < count; ++index)
    arguments[index] = index == 0 ? first : va_arg(rest, char *);
  [[maybe_unused]] const Texts environment = TakesEnvironment ? va_arg(rest, Texts) : nullptr;
  va_end(rest);
  if constexpr (TakesEnvironment)
    return execute<Function>(file, arguments, environment);
  else
    return execute<Function>(file, arguments);
}

void watch(const dl_phdr_info &binary) {
  Redirection redirections[32];
  std::size_t count = 0;
  const auto addFor = [&](auto *watcher, std::initializer_list<Redirection> list) {
    if (watcher)
      for (const Redirection &each : list)
        redirections[count++] = each;
  };
  addFor(watchers.beforeLongJump,
         {redirection<libcLongJump>("longjmp", jump<libcLongJump>),
          redirection<libcPlainJump>("_longjmp", jump<libcPlainJump>),
          redirection<libcSignalJump>("siglongjmp", jump<libcSignalJump>),
          redirection<libcCheckedJump>("__longjmp_chk", jump<libcCheckedJump>)});
  addFor(watchers.afterRename, {redirection<pthread_setname_np>("pthread_setname_np", nameThread),
                                redirection<prctl>("prctl", control)});
  // Always, since runBeforeExitAtOnce may come after a binary has been covered.
  addFor(&beforeExitAtOnce, {redirection<_exit>("_exit", exitAtOnce<_exit>),
                             redirection<_Exit>("_Exit", exitAtOnce<_Exit>),
                             redirection<quick_exit>("quick_exit", exitAtOnce<quick_exit>)});
  addFor(watchers.beforeEnding,
         {redirection<execv>("execv", execute<execv, const char *, Texts>),
          redirection<execvp>("execvp", execute<execvp, const char *, Texts>),
          redirection<execve>("execve", execute<execve, const char *, Texts, Texts>),
          redirection<execvpe>("execvpe", execute<execvpe, const char *, Texts, Texts>),
          redirection<fexecve>("fexecve", execute<fexecve, int, Texts, Texts>),
          redirection<libcExecuteAt>("execveat",
                                     execute<libcExecuteAt, int, const char *, Texts, Texts, int>),
          redirection<execl>("execl", executeList<execv>),
          redirection<execlp>("execlp", executeList<execvp>),
          redirection<execle>("execle", executeList<execve, true>)});
  addFor(watchers.afterCancel, {redirection<pthread_cancel>("pthread_cancel", cancelThread)});
  redirectImports(binary, {redirections, count});
  if (watchers.switches)
    watchSwitches(binary, *watchers.switches);
}

} // namespace

void setWatchers(const Watchers &newWatchers) { watchers = newWatchers; }

void runBeforeExitAtOnce(void (*run)()) { beforeExitAtOnce = run; }

bool watchLibraryCalls() { return visitNewBinaries(watch); }

void watchLibraryCallsOf(const void *address) { watch(binaryAt(address)); }

} // namespace weft::platform
