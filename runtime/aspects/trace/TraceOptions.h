// The options of the `trace` aspect, from WEFT, `weft ctl` or the API.
#pragma once

#include "runtime/capture/ValueOptions.h"
#include "runtime/record/Recorder.h"

namespace weft {

// It and its texts last as long as the process, since hooks read `values` with no lock.
struct TraceOptions {
  const weft_aspect *aspect = nullptr;
  const char *pointcut = "all";
  const char *under = nullptr;
  bool startsOn = true;
  double overhead = 0; // 0.03 for 3%, or zero for no limit
  Pointcut slowIn;
  RecorderSettings recorder;
  ValueOptions values;
};

// For options that do not come from WEFT, `fromWeft` has the directory to use without dir=. Null with
// the reason.
TraceOptions *readTraceOptions(const weft_aspect &aspect, const RecorderSettings *fromWeft,
                               Message &error);

// The text, with a zero byte, of the `given` options on top of WEFT's. If they have no terms, it has
// `pointcut`.
bool combineOptions(const char *given, const TraceOptions &fromWeft, const char *pointcut,
                    bool hasBegun, Array<char> &text, Message &error);

// Fails if `options` would change how the trace that has begun is recorded.
bool fitsBegunTrace(const TraceOptions &options, const TraceOptions &begun, Message &error);

} // namespace weft
