// Makes room on the program's stacks for the frames of armed calls. Only the pages that calls reach
// take memory.
#pragma once

#include <cstdint>
#include <pthread.h>

namespace weft::platform {

// The kernel keeps other mappings at least 128 MiB below the top of the main stack.
constexpr std::uint64_t MaxStackBytes = 120 << 20;

// Call it once, first. It lets the main thread's stack grow past its limit, which stays as it is for
// the program and its children.
void prepareStacks();

// Fills `enlarged` with a new thread's attributes, which may be null, and a larger stack. It must not
// be destroyed. False if the stack has to stay as it is.
bool enlargeStack(const pthread_attr_t *attributes, pthread_attr_t &enlarged);

} // namespace weft::platform
