// <weft/trace.h>.
#include "runtime/aspects/trace/Tracing.h"
#include "runtime/core/OnlyRuntime.h"
#include "runtime/entry/Lifetime.h"
#include "runtime/record/Recorder.h"
#include "runtime/support/PublicError.h"

#include <cstdio>
#include <weft/trace.h>

using namespace weft;

bool weft_trace_start(const char *options, weft_error *error) {
  wakeRuntime();
  Message message;
  return (claimProcess(message) && tracing::turnOn(options ? options : "", 0, message)) ||
         failWith(error, message);
}

void weft_trace_stop() { tracing::turnOff(); }

bool weft_trace_is_on() { return tracing::isOn(); }

bool weft_trace_snapshot(char *path, size_t pathSize, weft_error *error) {
  Message result;
  if (!recorder::snapshot(recorder::Wait::UntilWritten, result))
    return failWith(error, result);
  if (path && static_cast<size_t>(std::snprintf(path, pathSize, "%s", result.text())) >= pathSize)
    return weft_fail(error, "the snapshot is %s, but its path needs more room", result.text());
  return true;
}
