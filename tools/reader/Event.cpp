#include "tools/reader/Event.h"

#include <bit>
#include <sys/mman.h>

namespace weft::reader {

// Touching full chunks' events a small page at a time would take a fifth of a short command's time.
void EventBuffer::reset(std::size_t size) {
  constexpr std::size_t HugePageBytes = 2 << 20;
  if (size > capacity_) {
    const std::size_t bytes = std::bit_ceil(size) * sizeof(Event);
    const bool isHuge = bytes >= HugePageBytes;
    events_.reset(
        static_cast<Event *>(std::aligned_alloc(isHuge ? HugePageBytes : alignof(Event), bytes)));
    capacity_ = events_ ? bytes / sizeof(Event) : 0;
    if (!events_)
      throw std::bad_alloc();
    if (isHuge)
      madvise(events_.get(), bytes, MADV_HUGEPAGE);
  }
  size_ = size;
}

} // namespace weft::reader
