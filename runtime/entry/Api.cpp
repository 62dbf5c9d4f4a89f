// The C API's functions that only hand over or read a field.
#include "runtime/support/PublicError.h"

#include "runtime/advice/Attach.h"
#include "runtime/advice/Listeners.h"
#include "runtime/core/OnlyRuntime.h"
#include "runtime/entry/Lifetime.h"
#include "runtime/support/Report.h"
#include "runtime/support/SizedStruct.h"

#include <cstdarg>
#include <cstdio>

using namespace weft;

bool weft_fail(weft_error *error, const char *format, ...) {
  if (!error)
    return false;
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

void weft_die(const weft_error *error) { reportAndExit(Message().addText(error->message)); }

uint32_t weft_function_id(const weft_function *function) { return stateOf(siteOf(function)).id; }

const char *weft_function_name(const weft_function *function) {
  return siteOf(function).facts().name;
}

const char *weft_function_symbol(const weft_function *function) {
  return siteOf(function).facts().symbol;
}

const char *weft_function_file(const weft_function *function) {
  return siteOf(function).facts().file;
}

uint32_t weft_function_line(const weft_function *function) { return siteOf(function).line; }

const weft_function *weft_call_function(const weft_call *call) {
  return functionOf(*frameOf(call).site);
}

weft_ending weft_call_ending(const weft_call *call) {
  return static_cast<weft_ending>(frameOf(call).ending);
}

uint64_t weft_call_position(const weft_call *call) {
  return publicPosition(frameOf(call).identity);
}

weft_advice *weft_attach_sized(const weft_advice_spec *given, size_t size, weft_error *error) {
  weft_advice_spec spec;
  if (!readSized(spec, given, size, "the advice", error))
    return nullptr;
  wakeRuntime();
  Message message;
  Slot *const slot = claimProcess(message) ? attach(spec, {}, message) : nullptr;
  if (!slot)
    failWith(error, message);
  return reinterpret_cast<weft_advice *>(slot);
}

void weft_detach(weft_advice *advice) {
  if (advice)
    detach(*reinterpret_cast<Slot *>(advice));
}
