#include "runtime/platform/Signals.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>

namespace weft::platform {
namespace {

// These cannot be caught, or mean that the program cannot go on.
constexpr int Unusable[] = {SIGKILL, SIGSTOP, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

int numberOf(const char *name) {
  if (strncasecmp(name, "SIG", 3) == 0)
    name += 3;
  for (int number = 1; number < SIGRTMIN; ++number)
    if (const char *const known = sigabbrev_np(number); known && strcasecmp(name, known) == 0)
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
  const bool exists = number >= SIGRTMIN ? number <= SIGRTMAX : sigabbrev_np(number) != nullptr;
  return exists && std::ranges::count(Unusable, number) == 0 ? number : 0;
}

void handleSignal(int number, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(number, &action, nullptr);
}

} // namespace weft::platform
