// A hash table keyed by two words, for code that may neither throw nor link the C++ library.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

namespace weft {

// Nothing is removed but by clear(). A pointer to a value is valid until the next addition.
template <class T> class PairMap {
public:
  T *find(std::uint64_t first, std::uint64_t second) const {
    Entry *const entry = entries_.empty() ? nullptr : &placeFor(first, second);
    return entry && entry->isUsed ? &entry->value : nullptr;
  }

  // Adds or replaces. False if memory ran out.
  bool set(std::uint64_t first, std::uint64_t second, T value) {
    if (2 * size_ >= entries_.size() && !grow())
      return false;
    Entry &entry = placeFor(first, second);
    size_ += !entry.isUsed;
    entry = {first, second, value, true};
    return true;
  }

  // Takes time in proportion to the capacity.
  void clear() {
    if (std::exchange(size_, 0) != 0)
      std::ranges::fill(entries_, Entry{});
  }

  std::size_t capacity() const { return entries_.size(); }

private:
  struct Entry {
    std::uint64_t first, second;
    T value;
    bool isUsed;
  };

  Entry &placeFor(std::uint64_t first, std::uint64_t second) const {
    std::size_t at = (first * 0x9e3779b97f4a7c15 + second * 0xc2b2ae3d27d4eb4f) >> 32;
    for (;; ++at) {
      Entry &entry = entries_[at & (entries_.size() - 1)];
      if (!entry.isUsed || (entry.first == first && entry.second == second))
        return entry;
    }
  }

  [[gnu::noinline]] bool grow() {
    Array<Entry> other;
    if (!other.resize(std::max<std::size_t>(2 * entries_.size(), 16)))
      return false;
    std::ranges::fill(other, Entry{});
    std::swap(other, entries_);
    for (const Entry &entry : other)
      if (entry.isUsed)
        placeFor(entry.first, entry.second) = entry;
    return true;
  }

  Array<Entry> entries_;
  std::size_t size_ = 0;
};

} // namespace weft
