// What a forked child must put right.
#pragma once

namespace weft {

// `inChild` runs in every forked child from now on, inside a RuntimeScope and with no lock held.
void afterEveryFork(void (*inChild)());
void runForkListeners();

} // namespace weft
