// Numbers pairs of numbers in the order in which they are first seen. It is asked once for every
// call in a trace, where the standard hash table would take most of the time.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace weft::dump {

class PairIndex {
public:
  static constexpr std::uint32_t Absent = UINT32_MAX;

  std::uint32_t find(std::uint32_t first, std::uint32_t second) const {
    return slots_[slotOf(keyOf(first, second))].index;
  }

  // For a pair that is absent. It gets the number of pairs before it.
  std::uint32_t add(std::uint32_t first, std::uint32_t second) {
    const std::uint64_t key = keyOf(first, second);
    slots_[slotOf(key)] = {key, size_++};
    // Collisions cost time, and empty slots in a large table cost memory.
    if (size_ > slots_.size() / (size_ < 4096 ? 8 : 2))
      grow();
    return size_ - 1;
  }

private:
  struct [[gnu::packed]] Slot {
    std::uint64_t key = 0;
    std::uint32_t index = Absent;
  };

  static std::uint64_t keyOf(std::uint32_t first, std::uint32_t second) {
    return std::uint64_t{first} << 32 | second;
  }

  std::size_t slotOf(std::uint64_t key) const {
    std::size_t at = key * 0x9e3779b97f4a7c15 >> shift_;
    while (slots_[at].key != key && slots_[at].index != Absent) [[unlikely]]
      at = (at + 1) & (UINT64_MAX >> shift_);
    return at;
  }

  void grow() {
    --shift_;
    for (const Slot &slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
      if (slot.index != Absent)
        slots_[slotOf(slot.key)] = slot;
  }

  std::vector<Slot> slots_{std::size_t{64}};
  unsigned shift_ = 64 - 6;
  std::uint32_t size_ = 0;
};

} // namespace weft::dump
