// Unsigned LEB128: seven bits a byte, lowest first, the top bit set on all but the last.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

namespace weft {

constexpr std::size_t MaxVarintBytes = 10;

// `out` needs room for MaxVarintBytes. Returns the end of what was written.
inline std::uint8_t *writeVarint(std::uint8_t *out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) [[unlikely]]
    *out++ = static_cast<std::uint8_t>(value | 0x80);
  *out++ = static_cast<std::uint8_t>(value);
  return out;
}

inline void appendVarint(Array<std::uint8_t> &bytes, std::uint64_t value) {
  if (bytes.reserveMore(MaxVarintBytes))
    bytes.resize(writeVarint(bytes.end(), value) - bytes.data());
}

// Advances `next`. False if the bytes end first or the number is too long.
inline bool readVarint(const std::uint8_t *&next, const std::uint8_t *end, std::uint64_t &value) {
  value = 0;
  for (unsigned shift = 0; next != end && shift < 64; shift += 7) {
    const std::uint8_t byte = *next++;
    value |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80)
      return true;
  }
  return false;
}

} // namespace weft
