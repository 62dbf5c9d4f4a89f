// Gets a process's `control` aspect to run its signal handler, with the least harm to the program.
#pragma once

#include <cstdint>
#include <sys/types.h>

namespace weft {

// Throws cli::Failure if the process is gone, stopped, another user's or has no such handler. Returns
// the thread that was signalled.
pid_t interruptForControl(pid_t process, std::uint64_t number);

// Whether that thread has yet to take the signal.
bool isControlSignalPending(pid_t process, pid_t thread);

[[noreturn]] void failToReach(pid_t process, const char *problem);

} // namespace weft
