// This process.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

namespace weft::platform {

std::uint32_t processId();
std::uint32_t parentProcessId();

// Null if the variable is not set, or if the program is set-uid or otherwise privileged.
const char *trustedVariable(const char *name);

// Each of these texts is appended with a zero byte after it.
void appendProgramPath(Array<char> &out);
void appendArguments(Array<char> &out);
void appendHostName(Array<char> &out);

// A number that is the same for all processes that inherited this setting of a variable.
std::uint64_t identifyRun(const char *variable);

void onFork(void (*prepare)(), void (*inParent)(), void (*inChild)());
// As atexit. When called from a destructor during exit, it runs `run` after all destructors.
void runAtExit(void (*run)(void *));
[[noreturn]] void exitAtOnce(int status);

} // namespace weft::platform
