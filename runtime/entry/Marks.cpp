// Hands the program's own marks, counters and spans to the advice that wants them.
#include "runtime/advice/Listeners.h"
#include "runtime/entry/Hooks.h"

namespace weft {
namespace {

[[gnu::noinline]] void announce(weft_note_kind kind, const char *name, double value) {
  const weft_note note{.kind = kind, .name = name ? name : "", .value = value};
  forEachListener(
      identityOf(0, __builtin_frame_address(0)),
      [](const Slot &slot) { return slot.spec.note != nullptr; },
      [&](const Slot &slot) { slot.spec.note(&note, slot.spec.data); });
}

void announceIfActive(weft_note_kind kind, const char *name, double value = 0) {
  if (std::atomic_ref(__weft_active).load(std::memory_order_relaxed))
    announce(kind, name, value);
}

} // namespace
} // namespace weft

using namespace weft;

void weft_mark(const char *text) { announceIfActive(WEFT_MARK, text); }

void weft_counter(const char *name, double value) { announceIfActive(WEFT_COUNTER, name, value); }

void weft_begin_span(const char *name) { announceIfActive(WEFT_SPAN_BEGIN, name); }

void weft_end_span(const char *name) { announceIfActive(WEFT_SPAN_END, name); }
