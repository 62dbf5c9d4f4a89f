// The program's own events in the trace. <weft/weft.h> includes this; docs/events.md is the guide.
//
// Each does nothing unless `trace`, `log` or advice with a `note` is on. All keep errno and are safe
// in a signal handler. `trace` and `log` copy at most 1024 bytes of their text.
#pragma once

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

WEFT_API void weft_mark(const char *text);
// The counter has this value from now on.
WEFT_API void weft_counter(const char *name, double value);
// An end closes the latest open span of that name on the same thread.
WEFT_API void weft_begin_span(const char *name);
WEFT_API void weft_end_span(const char *name);

typedef enum weft_note_kind {
  WEFT_MARK = 6,
  WEFT_COUNTER,
  WEFT_SPAN_BEGIN,
  WEFT_SPAN_END
} weft_note_kind;

// One call of the functions above. It is valid only while the advice that received it runs.
typedef struct weft_note {
  weft_note_kind kind;
  const char *name; // a mark's text, or the name of a counter or a span
  double value;     // of a counter
} weft_note;

#ifdef __cplusplus
}
#endif
