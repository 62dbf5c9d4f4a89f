// Runs a program as if it stood in this one's place: it gets the signals, and its end can be copied.
#pragma once

#include <string>
#include <vector>

namespace weft {

// Searches PATH, waits, and returns the status as waitpid gives it. Throws cli::Failure if the
// program cannot be started.
int runInForeground(const std::vector<std::string> &command);

// Returns the exit status, or dies of the same signal.
int endLike(int waitStatus);

} // namespace weft
