// Keeps a shadow stack up to date without making chunks.
#pragma once

#include "common/format/ShadowStack.h"

namespace weft::format {

// `tick` is the last clock reading before the events.
void follow(ShadowStack &stack, std::span<const RawSlot> events, std::uint64_t tick);

// Makes `copy` have the open calls of `stack`, without the stacks that are switched out.
void copyOpenCalls(const ShadowStack &stack, ShadowStack &copy);

// Writes the events from which a fresh stack learns the innermost open calls, and returns their end.
constexpr std::size_t MaxRestatedCalls = RawBuffer::Capacity / 4;
constexpr std::size_t MaxRestatingSlots = 2 * MaxRestatedCalls + 1;
RawSlot *restate(const ShadowStack &stack, RawSlot *out);

} // namespace weft::format
