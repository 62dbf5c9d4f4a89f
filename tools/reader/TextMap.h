// From texts to numbers, for tables with an entry for each function of a large program. It keeps
// only hashes: among a million texts, the chance that two have the same is 3 in 100 million.
#pragma once

#include "common/support/PairMap.h"

#include <functional>
#include <new>
#include <string_view>

namespace weft::reader {

inline std::uint64_t hashOf(std::string_view text) { return std::hash<std::string_view>()(text); }

// A key is one hash or two, or numbers that stand for themselves.
class TextMap {
public:
  const std::uint32_t *find(std::uint64_t first, std::uint64_t second = 0) const {
    return numbers_.find(first, second);
  }

  // The key's number, which is `ifNew` if it had none.
  std::uint32_t add(std::uint64_t first, std::uint64_t second, std::uint32_t ifNew) {
    if (const std::uint32_t *const known = find(first, second))
      return *known;
    if (!numbers_.set(first, second, ifNew))
      throw std::bad_alloc();
    ++size_;
    return ifNew;
  }

  std::uint32_t size() const { return size_; }

private:
  PairMap<std::uint32_t> numbers_;
  std::uint32_t size_ = 0;
};

} // namespace weft::reader
