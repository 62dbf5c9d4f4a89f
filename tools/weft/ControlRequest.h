// Asks a process's `control` aspect to do something. common/abi/Control.h has the protocol.
#pragma once

#include "common/abi/Control.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <sys/types.h>
#include <vector>

namespace weft {

// A number that is out of range becomes one that no process has.
inline pid_t asProcessId(std::int64_t number) {
  return static_cast<pid_t>(std::clamp<std::int64_t>(number, 0, INT32_MAX));
}

// Joins an aspect's options, and makes the paths in them absolute.
std::string optionsToSend(const std::vector<std::string> &arguments);

// Returns the answer. Throws cli::Failure if the process cannot be reached, or refuses.
std::string askProcess(pid_t process, control::Verb verb, const std::string &options);

// An abstract Unix socket, whose name is the prefix and then the number in hexadecimal.
int listenAt(std::string_view prefix, std::uint64_t number);

} // namespace weft
