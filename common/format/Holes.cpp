#include "common/format/Holes.h"

#include "common/format/OpenCall.h"

namespace weft::format {
namespace {

// A handler's own calls lie within this distance below its first: 1 MiB.
constexpr std::int64_t HandlerReach = 64 * CalleeReach;

bool isHole(const RawEvent &slot) { return __atomic_load_n(&slot.what, __ATOMIC_ACQUIRE) == 0; }

// Whether the events after the hole show a long jump out of the handler.
bool isAbandoned(const RawEvent *hole, std::span<RawBuffer *const> buffers) {
  const RawEvent *handler = nullptr;
  for (const RawBuffer *buffer : buffers)
    for (const RawEvent &event :
         std::span(buffer == buffers[0] ? hole : buffer->events, std::end(buffer->events))) {
      if (!handler && event.kind() == RawKind::Enter)
        handler = &event;
      if (event.kind() != RawKind::Land)
        continue;
      const std::int64_t below = handler ? height(handler->position(), event.position()) : -1;
      if (below < 0 || below > HandlerReach)
        return true;
    }
  return false;
}

} // namespace

bool mayStillBeWritten(std::span<RawBuffer *const> buffers) {
  const RawEvent *const end = std::end(buffers[0]->events);
  for (const RawEvent *slot = buffers[0]->events; (slot = std::find_if(slot, end, isHole)) != end;
       slot = std::find_if_not(slot, end, isHole))
    if (!isAbandoned(slot, buffers) && isHole(*slot))
      return true;
  return false;
}

} // namespace weft::format
