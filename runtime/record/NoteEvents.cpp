#include "runtime/record/NoteEvents.h"

#include "common/format/Notes.h"
#include "runtime/advice/Exceptions.h"
#include "runtime/record/Events.h"
#include "runtime/record/ValueEvents.h"

#include <alloca.h>

namespace weft {
namespace {

template <class Record> void withPayload(NoteFields note, Record record) {
  const std::size_t room = format::fitNote(note);
  auto *const bytes = static_cast<std::uint8_t *>(alloca(room));
  record(Payload(bytes, format::encodeNote(note, bytes)));
}

} // namespace

void traceNote(const NoteFields &note, void * /*unused*/) { withPayload(note, recordNote); }

void traceException(const weft_exception *event, void * /*unused*/) {
  if (event->step != WEFT_UNWOUND)
    withPayload(ExceptionNote(*event, tracedValues()), recordNote);
}

void recordExitByException(const Frame &frame) {
  const auto record = [&](Payload payload) { recordExit(frame, WEFT_THREW, payload); };
  if (weft_exception event; describeUnwinding(frame, event))
    withPayload(ExceptionNote(event, tracedValues()), record);
  else
    withPayload({}, record);
}

} // namespace weft
