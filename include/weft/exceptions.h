// Exceptions as advice sees them. <weft/weft.h> includes this; docs/events.md is the guide.
#pragma once

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum weft_exception_step {
  WEFT_THROWN = 1,
  WEFT_RETHROWN, // by `throw;` or std::rethrow_exception
  WEFT_CLEAN_UP, // the function starts to run its destructors
  WEFT_UNWOUND,  // the exception leaves the function
  WEFT_CAUGHT,
} weft_exception_step;

// One step of an exception's way. It is valid only while the advice that received it runs.
typedef struct weft_exception {
  weft_exception_step step;
  const char *type;  // std::runtime_error, or "<foreign exception>" if it is not from C++
  const char *types; // the type and then its bases, each followed by a line end
  // The thrown object and its std::type_info. Both are null for a foreign exception.
  const void *object;
  const void *type_info;
  const weft_function *function;
  // Of a throw, a rethrow or a catch that was compiled with debug information; else "" and 0.
  const char *file;
  uint32_t line;
} weft_exception;

// The object, or its base, whose std::type_info has this name(). Null if there is none.
WEFT_API const void *weft_exception_as(const weft_exception *exception, const char *mangled_type);
// Calls what(), which may be the program's own code. Null unless it is a std::exception.
WEFT_API const char *weft_exception_what(const weft_exception *exception);

WEFT_API bool weft_call_exception_sized(const weft_call *call, weft_exception *exception,
                                        size_t size);
// For `after` advice. False unless the call was left by an exception.
WEFT_WRAPPER bool weft_call_exception(const weft_call *call, weft_exception *exception) {
  return weft_call_exception_sized(call, exception, sizeof *exception);
}

#ifdef __cplusplus
}
#endif
