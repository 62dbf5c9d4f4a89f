// Spells a time point, exactly and without the C library's time zones.
#pragma once

#include "common/values/Signature.h"

#include <span>

namespace weft {

// `type` is a TypeKind::Time. False if it cannot be spelled, or a date's year has over four digits.
bool spellTime(const ValueType &type, bool isNegative, std::uint64_t ticks, std::span<char> text);

} // namespace weft
