// The runtime's start, fork and exit.
#pragma once

namespace weft {

// Starts the aspects that WEFT names. Only the first call does anything.
void startRuntime();

// `inChild` runs in every forked child from now on, inside a RuntimeScope and with no lock held.
void afterEveryFork(void (*inChild)());

// Readies the process, and the binaries that it has now, for calls that are armed. It needs the
// registry's lock.
void prepareForArmedCalls();

} // namespace weft
