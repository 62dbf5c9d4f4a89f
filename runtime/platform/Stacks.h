// Measures, extends and switches stacks. All of this is safe in a signal handler.
#pragma once

#include <cstdint>
#include <span>

namespace weft::platform {

// Whether this thread started on the stack that the kernel made for the process.
bool isMainThread();
// Of the stack that this thread started on.
std::uintptr_t ownStackTop();
// `ulimit -s`.
std::uintptr_t mainStackLimit();

// False under Valgrind, which would report each read below the stack pointer.
bool canProbeStacks();
// The lowest address, going down from `known` as far as the page of `wanted`, that can be read.
std::uintptr_t readableDownTo(std::uintptr_t wanted, std::uintptr_t known);

// Lets the main stack reach that far past its limit, which stays as it is for the program and its
// children.
bool extendMainStack(std::uintptr_t wanted);

// With a guard at its lower end. Empty on failure.
std::span<char> mapStackBelow(std::uintptr_t address, std::size_t size);
void unmapStack(std::span<char> stack);

// Exceptions and backtraces pass through it.
[[gnu::visibility("hidden")]] void callOnStack(void *argument, void (*function)(void *),
                                               void *top) asm("weftCallOnStack");

} // namespace weft::platform
