// The program's own events in the trace. <weft/weft.h> includes this; docs/events.md is the guide.
//
// Each does nothing unless `trace` or `log` is on. All keep errno, are safe in a signal handler, and
// copy at most 1024 bytes of their text.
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

#ifdef __cplusplus
}
#endif
