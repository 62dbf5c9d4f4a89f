// This process.
#pragma once

#include "common/support/Array.h"

#include <cstdint>
#include <string_view>

namespace weft::platform {

std::uint32_t processId();
std::uint32_t parentProcessId();

// Null if the variable is not set, or if the program is set-uid or otherwise privileged.
const char *trustedVariable(const char *name);

// Each of these texts is appended with a zero byte after it.
void appendProgramPath(Array<char> &out);
void appendArguments(Array<char> &out);
void appendHostName(Array<char> &out);

// As /proc tells them, or zero.
struct ProcessFacts {
  std::uint32_t parent = 0;
  std::uint64_t startTime = 0;
  bool isExiting = false;
  bool isZombie = false;
  int exitStatus = 0; // of a zombie, as `wait` gives it; zero unless mayInspect()
};
ProcessFacts factsOf(std::uint32_t process);
bool mayInspect(std::uint32_t process);
// These two append a text and a zero byte, if it can be known.
bool appendStartingVariable(std::uint32_t process, std::string_view name, Array<char> &out);
bool appendDirectoryOf(std::uint32_t process, Array<char> &out);

// As putenv, without the program's malloc. Both arguments must last as long as the process.
bool addVariable(const char *entry, Array<const char *> &environment);

void onFork(void (*prepare)(), void (*inParent)(), void (*inChild)());
// As atexit. When called from a destructor during exit, it runs `run` after all destructors.
void runAtExit(void (*run)(void *));
[[noreturn]] void exitAtOnce(int status);

} // namespace weft::platform
