// The hot path for values. When all of an event's values are scalars in the frame, its payload is a
// fixed shuffle of their bytes, which goes from the frame to the thread's buffer in registers.
#pragma once

#include "common/format/RawEvent.h"
#include "common/values/ValuePlan.h"

#include <bit>

namespace weft {

class ScalarRecipe {
public:
  void compile(const ValuePlan &plan, Moment moment);

  bool applies() const { return applies_; }

  std::uint32_t slots() const { return slots_; }

  [[gnu::always_inline]] void fill(const char *values, format::RawSlot *payload) const {
    const Piece *piece = pieces_.data();
    for (std::uint32_t index = 0; index < slots_; ++index)
      payload[index] = {gather(piece, values, heads_[index])};
  }

private:
  static constexpr std::size_t MaxSlots = 18;

  // Up to four bytes of one value, on their way into a word of the payload. A wider load would wait
  // for the twin's narrower store.
  struct Piece {
    std::uint64_t mask;
    std::uint32_t from;
    std::uint8_t rotation;
    bool endsWord;
  };

  [[gnu::always_inline]] static std::uint64_t gather(const Piece *&piece, const char *values,
                                                     std::uint64_t word) {
    do {
      std::uint32_t bytes;
      std::memcpy(&bytes, values + piece->from, sizeof bytes);
      word |= std::rotl(std::uint64_t{bytes}, piece->rotation) & piece->mask;
    } while (!piece++->endsWord);
    return word;
  }

  void addByte(std::size_t position, std::uint32_t from);

  Array<Piece> pieces_;
  std::uint32_t slots_ = 0;
  bool applies_ = false;
  std::array<std::uint8_t, MaxSlots> heads_ = {};
};

} // namespace weft
