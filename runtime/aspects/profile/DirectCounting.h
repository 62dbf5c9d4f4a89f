// Lets light functions count their calls without the trampoline, on x86-64.
//
// The trampoline takes two indirect jumps that all functions share, which is most of what a counted
// call costs there. So each stub is pointed at a few instructions of its own, which repeat tryCount
// (core/CallCounts.h) with constants:
//
//   stub:     lea link(%rip), %r10
//             jmp counter              // was: jmp entry
//   counter:  unless the route is Count and the thread has a counter: jmp entry
//             incq counter; jmp body
//
// Where that cannot be done, the trampoline still counts.
#pragma once

#include "runtime/core/Binaries.h"

namespace weft {

// These two need the registry's lock.
void countDirectly(const Binary &binary, std::span<const Site *const> sites);
void stopCountingDirectly();

bool isInDirectCounter(std::uintptr_t address);

} // namespace weft
