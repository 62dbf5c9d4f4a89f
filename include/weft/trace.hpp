// <weft/trace.h> for C++. <weft/weft.hpp> includes this.
#pragma once

#include <weft/call.hpp>
#include <weft/trace.h>

#include <string>

namespace weft {

inline void startTrace(const std::string &options = {}) {
  if (weft_error error; !weft_trace_start(options.c_str(), &error))
    detail::raise(error);
}

inline void stopTrace() { weft_trace_stop(); }

inline bool isTracing() { return weft_trace_is_on(); }

// Returns the path of the file.
inline std::string snapshot() {
  char path[4096];
  if (weft_error error; !weft_trace_snapshot(path, sizeof path, &error))
    detail::raise(error);
  return path;
}

} // namespace weft
