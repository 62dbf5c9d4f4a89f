// Gives each thread a timer on its own CPU time.
//
// The program's interval timers and SIGPROF stay its own. And unlike a timer for the whole process,
// these signal only a thread that is running, so no sleep or wait ends early.
#pragma once

#include <weft/weft.h>

#include <cstdint>

namespace weft::sample {

// Starts a service thread that looks for new threads. A forked child must call this again.
bool startTimers(std::uint64_t periodNanoseconds, weft_error *error);
void stopTimers();

} // namespace weft::sample
