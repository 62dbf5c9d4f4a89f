#include "runtime/platform/Signals.h"

#include "runtime/platform/Names.h"
#include "runtime/platform/SystemCall.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <strings.h>

#if defined(__x86_64__)
// Where a handler returns to. Debuggers and unwinders know it by these very instructions.
extern "C" [[gnu::visibility("hidden")]] void weftReturnFromSignal();
asm(R"(
  .pushsection .text
  nop
weftReturnFromSignal:
  movq $15, %rax
  syscall
  .popsection
)");
#endif

namespace weft::platform {
namespace {

using InfoHandler = void(int, siginfo_t *, void *);

// As the kernel has it. The C library's sigaction refuses its own signals.
struct KernelAction {
  InfoHandler *handler;
  unsigned long flags;
#if !defined(__riscv)
  void (*restorer)();
#endif
  std::uint64_t mask;
};

constinit std::atomic<int> librarySignal;
constinit std::atomic<void (*)(void *)> queuedHandler;
constinit std::atomic<void (*)(const void *)> timerHandler;
constinit std::atomic<InfoHandler *> libraryHandler;

void onLibrarySignal(int number, siginfo_t *info, void *context) {
  if (info->si_code == SI_QUEUE && queuedHandler)
    queuedHandler.load()(info->si_value.sival_ptr);
  else if (info->si_code == SI_TIMER && timerHandler)
    timerHandler.load()(context);
  else if (InfoHandler *const handler = libraryHandler)
    handler(number, info, context);
}

// These cannot be caught, or mean that the program cannot go on.
constexpr int Unusable[] = {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

int numberOf(const char *name) {
  if (strncasecmp(name, "SIG", 3) == 0)
    name += 3;
  for (int number = 1; number < SIGRTMIN; ++number)
    if (const char *const known = signalName(number); known && strcasecmp(name, known) == 0)
      return number;
  const bool isRealTime = strncasecmp(name, "RTMIN", 5) == 0;
  char *end = nullptr;
  const long number = std::strtol(name + (isRealTime ? 5 : 0), &end, 10);
  if (*end || number < 0 || number > SIGRTMAX)
    return 0;
  return static_cast<int>(number) + (isRealTime ? SIGRTMIN : 0);
}

} // namespace

int signalNamed(const char *name) {
  const int number = numberOf(name);
  const bool exists = number >= SIGRTMIN ? number <= SIGRTMAX : signalName(number) != nullptr;
  return exists && std::ranges::count(Unusable, number) == 0 ? number : 0;
}

void beforeCrash(void (*handler)(int)) {
  static constinit decltype(handler) lastWords;
  lastWords = handler;
  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER | SA_ONSTACK);
  action.sa_handler = [](int number) {
    lastWords(number);
    raise(number);
  };
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP})
    if (struct sigaction old{}; sigaction(number, nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(number, &action, nullptr);
}

void handleSignal(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(number, &action, nullptr);
}

void handleQueuedSignal(int number, void (*handler)(void *)) {
  queuedHandler = handler;
  librarySignal = number;
  reclaimLibrarySignal();
}

void handleTimerSignal(int number, void (*handler)(const void *)) {
  timerHandler = handler;
  librarySignal = number;
  reclaimLibrarySignal();
}

void reclaimLibrarySignal() {
  const int number = librarySignal;
  if (number == 0)
    return;
  KernelAction action{};
  systemCall(SYS_rt_sigaction, number, nullptr, &action, sizeof action.mask);
  if (action.handler == onLibrarySignal)
    return;
  if (action.flags & SA_SIGINFO)
    libraryHandler = action.handler;
  action = {onLibrarySignal, SA_SIGINFO | SA_RESTART | SA_ONSTACK};
#if defined(__x86_64__)
  constexpr unsigned long HasRestorer = 0x04000000;
  action.flags |= HasRestorer;
  action.restorer = weftReturnFromSignal;
#endif
  systemCall(SYS_rt_sigaction, number, &action, nullptr, sizeof action.mask);
}

} // namespace weft::platform
