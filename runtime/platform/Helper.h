// Runs another program as a filter, unseen by this process's `wait` and SIGCHLD.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

namespace weft::platform {

// `arguments` starts with the program's path, and both lists end in null. The program must read all
// its input before it writes. Appends nothing if it cannot be run. Signals must be blocked.
void runHelper(const char *const *arguments, const char *const *environment,
               std::span<const std::uint8_t> input, Array<char> &output);

} // namespace weft::platform
