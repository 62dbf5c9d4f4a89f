// The clocks.
#pragma once

#include <cstdint>

namespace weft::platform {

std::uint64_t monotonicNs();
std::uint64_t unixNs();

// Whether the cycle counter runs at one rate and agrees between cores.
bool hasSteadyCycleCounter();

void sleepNs(std::uint64_t duration);

} // namespace weft::platform
