// Numbers pairs of numbers in the order in which they are first seen. It is asked once for every
// call in a trace, where the standard hash table would take most of the time.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace weft::dump {

class PairIndex {
public:
  // A new pair gets the number of pairs before it.
  std::uint32_t operator()(std::uint32_t first, std::uint32_t second) {
    Slot &slot = find(first, second);
    if (slot.index != Free) [[likely]]
      return slot.index;
    slot = {first, second, size_++};
    if (size_ > slots_.size() / 4)
      grow();
    return size_ - 1;
  }

private:
  static constexpr std::uint32_t Free = UINT32_MAX;

  struct Slot {
    std::uint32_t first = 0, second = 0, index = Free;
  };

  Slot &find(std::uint32_t first, std::uint32_t second) {
    std::size_t at = (first * 0x9e3779b97f4a7c15 + second * 0xc2b2ae3d27d4eb4f) >> (64 - bits_);
    while (slots_[at].index != Free && (slots_[at].first != first || slots_[at].second != second))
      at = (at + 1) & ((std::size_t{1} << bits_) - 1);
    return slots_[at];
  }

  [[gnu::noinline]] void grow() {
    for (const Slot &slot : std::exchange(slots_, std::vector<Slot>(std::size_t{1} << ++bits_)))
      if (slot.index != Free)
        find(slot.first, slot.second) = slot;
  }

  unsigned bits_ = 5;
  std::uint32_t size_ = 0;
  std::vector<Slot> slots_{std::size_t{1} << bits_};
};

} // namespace weft::dump
