// The options of the `trace` aspect.
#pragma once

#include "runtime/trace/Recorder.h"

namespace weft {

// The texts last as long as the process.
struct TraceOptions {
  const char *pointcut = "all";
  const char *under = nullptr;
  bool startsOn = true;
  RecorderSettings recorder;
};

bool readTraceOptions(const weft_aspect &aspect, TraceOptions &options, weft_error *error);

} // namespace weft
