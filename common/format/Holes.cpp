#include "common/format/Holes.h"

#include "common/format/OpenCall.h"

#include <atomic>
#include <optional>

namespace weft::format {
namespace {

// A handler's own calls lie within this distance below its first: 1 MiB.
constexpr std::int64_t HandlerReach = 64 * CalleeReach;

bool isHole(const RawSlot &slot) { return __atomic_load_n(&slot.word, __ATOMIC_ACQUIRE) == 0; }

// Whether the events after the hole show a long jump out of the handler.
bool isAbandoned(const RawSlot *hole, std::span<RawBuffer *const> buffers) {
  std::optional<Position> handler;
  for (const RawBuffer *buffer : buffers)
    for (const RawSlot &slot :
         std::span(buffer == buffers[0] ? hole : buffer->slots, std::end(buffer->slots))) {
      const RawEvent event{slot.word};
      if (!handler && event.kind() == RawKind::Enter)
        handler = event.position();
      if (event.kind() != RawKind::Land)
        continue;
      const std::int64_t below = handler ? height(*handler, event.position()) : -1;
      if (below < 0 || below > HandlerReach)
        return true;
    }
  return false;
}

} // namespace

// With no early way out, so that the compiler does several slots at once.
bool hasHole(const RawBuffer &full) {
  std::uint64_t borrows = 0;
  for (const RawSlot &slot : full.slots)
    borrows |= (slot.word & 15) - 1;
  std::atomic_thread_fence(std::memory_order_acquire);
  return borrows >> 63 != 0;
}

bool mayStillBeWritten(std::span<RawBuffer *const> buffers) {
  if (!hasHole(*buffers[0]))
    return false;
  const RawSlot *const end = std::end(buffers[0]->slots);
  for (const RawSlot *slot = buffers[0]->slots; (slot = std::find_if(slot, end, isHole)) != end;
       slot = std::find_if_not(slot, end, isHole))
    if (!isAbandoned(slot, buffers) && isHole(*slot))
      return true;
  return false;
}

} // namespace weft::format
