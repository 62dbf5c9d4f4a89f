// The hot path for values. When all of an event's values are scalars in the frame, its payload is a
// fixed shuffle of their bytes, which goes from the frame to the thread's buffer in registers.
#pragma once

#include "common/values/ValuePlan.h"
#include "runtime/record/ThreadLog.h"

#include <bit>

namespace weft {

class ScalarRecipe {
public:
  void compile(const ValuePlan &plan, Moment moment);

  bool applies() const { return applies_; }

  // As tryAppendPlain, with the payload.
  [[gnu::always_inline]] bool tryAppend(ThreadLog &log, std::uint64_t what, std::uint64_t ticks,
                                        const char *values) const {
    const Cursor reserved = log.cursor.advance(1 + slots_);
    if (reserved.room() <= slots_) [[unlikely]] {
      std::fill_n(reserved.next(), std::max<std::int64_t>(reserved.room(), 0), Padding);
      return false;
    }
    const Piece *piece = pieces_.data();
    for (std::uint32_t index = 0; index < slots_; ++index) {
      const std::uint64_t first = gather(piece, values, heads_[index]);
      fill(reserved.next()[1 + index], first, gather(piece, values, 0));
    }
    fill(*reserved.next(), what, ticks);
    return true;
  }

private:
  static constexpr std::size_t MaxSlots = 8;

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
