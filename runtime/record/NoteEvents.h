// Records what is not a call. As record/Events.h, all of this is safe in a signal handler.
#pragma once

#include "runtime/core/Frame.h"

#include <weft/note.hpp>

namespace weft {

// These two are the advice of `trace`.
void traceNote(const NoteFields &note, void *unused);
void traceException(const weft_exception *event, void *unused);

// Records the exit, with the exception as its data.
void recordExitByException(const Frame &frame);

} // namespace weft
