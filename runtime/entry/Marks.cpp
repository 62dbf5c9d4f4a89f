// Hands the program's own marks, counters and spans to the aspects that show them.
#include "runtime/advice/Listeners.h"
#include "runtime/entry/Hooks.h"

#include <weft/note.hpp>

namespace weft {
namespace {

[[gnu::noinline]] void announce(NoteKind kind, const char *name, double value) {
  const NoteFields note{.kind = kind, .name = name ? name : "", .value = value};
  forEachListener(
      identityOf(0, __builtin_frame_address(0)),
      [](const Slot &slot) { return slot.extras.note != nullptr; },
      [&](const Slot &slot) { slot.extras.note(note, slot.spec.data); });
}

void announceIfActive(NoteKind kind, const char *name, double value = 0) {
  if (std::atomic_ref(__weft_active).load(std::memory_order_relaxed))
    announce(kind, name, value);
}

} // namespace
} // namespace weft

using namespace weft;

void weft_mark(const char *text) { announceIfActive(NoteKind::Mark, text); }

void weft_counter(const char *name, double value) {
  announceIfActive(NoteKind::Counter, name, value);
}

void weft_begin_span(const char *name) { announceIfActive(NoteKind::SpanBegin, name); }

void weft_end_span(const char *name) { announceIfActive(NoteKind::SpanEnd, name); }
