// Turns a profile's log into text, for the `profile` aspect.
#pragma once

#include "common/profile/Print.h"

namespace weft {

// It needs a RuntimeScope.
void printLog(std::span<const std::uint8_t> log, profile::Style style, Array<char> &text);

} // namespace weft
