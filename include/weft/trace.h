// Steers the trace from inside the program. docs/recording.md is the guide. Not for signal handlers.
#pragma once

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

// Turns tracing on, or changes what it covers. `options` are the `trace` aspect's, on top of any in
// WEFT; without terms, the last pointcut stays. A process has one trace, so once that has begun
// dir=, ring=, slow=, keep=, min= and clock= cannot change. Null or "" traces as was done last.
WEFT_API bool weft_trace_start(const char *options, weft_error *error);
// Calls that are open still get their exits. The trace can be read, and started again.
WEFT_API void weft_trace_stop(void);
WEFT_API bool weft_trace_is_on(void);

// Writes the rings to a new file, and copies its path to `path` unless that is null. A trace with no
// ring has everything already, so that trace's own path is given.
WEFT_API bool weft_trace_snapshot(char *path, size_t path_size, weft_error *error);

#ifdef __cplusplus
}
#endif
