// A call that has begun and not ended, and how far apart two stack positions are.
#pragma once

#include "common/format/RawEvent.h"

#include <algorithm>

namespace weft::format {

struct OpenCall {
  Position position;
  std::uint64_t startTick;
  std::uint32_t function;
  std::uint32_t flags; // PlaceFlag

  std::uint64_t place() const { return position << 2 | flags; }
  // A buffer may start with these. Their ticks are the start, with the flags as the lowest bits.
  RawEvent asInherited() const {
    return {RawEvent::describe(RawKind::Inherit, function, 0) | position << PositionShift,
            (startTick & ~std::uint64_t{3}) | flags};
  }
  static OpenCall at(std::uint64_t place, std::uint32_t function, std::uint64_t startTick) {
    return {place >> 2, startTick, function, static_cast<std::uint32_t>(place & 3)};
  }
};

// How far `upper` lies above `lower`. Positions wrap, so they are only ever compared by this.
constexpr std::int64_t height(Position upper, Position lower) {
  return static_cast<std::int64_t>((upper - lower) << PositionShift) >> PositionShift;
}

// A callee is taken to be on its caller's stack if it lies within this distance: 16 KiB.
constexpr std::int64_t CalleeReach = 1024;

// What a switch event says of its stack, in the place of a function id. Any higher number means a
// fiber's stack, whose calls lie less than that far above the event.
enum StackHint : std::uint32_t { UnknownStack, ThreadStack };

// The highest such number: 16 MiB.
constexpr std::int64_t FiberReach = 1024 * CalleeReach;

// The number of `calls`, which are on one stack and outermost first, that lie above `position`.
inline std::size_t countAbove(std::span<const OpenCall> calls, Position position) {
  const auto isAbove = [&](const OpenCall &call) { return height(call.position, position) > 0; };
  return std::partition_point(calls.begin(), calls.end(), isAbove) - calls.begin();
}

// The distance from `position` to the nearest of `calls`, and at most CalleeReach between two.
inline std::int64_t distanceTo(std::span<const OpenCall> calls, Position position) {
  const std::size_t above = countAbove(calls, position);
  if (above == 0)
    return height(position, calls.front().position);
  const std::int64_t upwards = height(calls[above - 1].position, position);
  if (above == calls.size())
    return upwards;
  return std::min({upwards, height(position, calls[above].position), CalleeReach});
}

} // namespace weft::format
