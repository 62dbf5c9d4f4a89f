// Clocks and timers that run only while a thread is on a CPU.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

namespace weft::platform {

// Zero if the thread has ended.
std::uint64_t threadCpuNs(std::uint32_t thread);
std::uint64_t processCpuNs();
// The kernel looks at CPU timers once in this time.
std::uint64_t kernelTickNs();

// Sends the signal to that thread alone, at its next tick and then after each period. Returns the
// timer, or minus the error number. Neither a forked child nor exec inherits it.
int startCpuTimer(std::uint32_t thread, int signal, std::uint64_t periodNs);
void deleteTimer(int timer);

// From /proc, with one descriptor. Returns zero, or the error number.
int listThreads(Array<std::uint32_t> &threads);

} // namespace weft::platform
