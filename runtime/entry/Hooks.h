// The functions that woven code calls. common/abi/Site.h has their names for the plugin.
//
// A call that is only recorded goes through entry/Trampoline.h. Any other goes to a twin:
//
//   Frame frame;                         // the header, then the arguments and room for the result
//   if (__weft_enter(&frame, site, body, __builtin_frame_address(0), proceed))
//     frame.result = body(frame.arguments...);
//   __weft_leave(&frame);
//   return frame.result;
//
// Advice may throw, so the hooks may too. If any of the three calls unwinds, a clean-up pad calls
// __weft_unwind. `proceed` takes a frame that exists already, and does the same from the `if` on,
// with __weft_proceed for __weft_enter and the body that the frame's first word holds.
#pragma once

#include "common/abi/Site.h"
#include "runtime/core/GateFlags.h"
#include "runtime/platform/WatchedSwitches.h"

#include <unwind.h>

namespace weft {

struct Frame;
enum class Route : std::uint8_t;

// Stands in for the switch hooks where code is not woven.
extern const platform::SwitchWatcher unwovenSwitches;

// Does what a gate can do without a frame, and says what is left to do.
Route afterGate(Route route, const Site &site);

// What __weft_enter does once the frame has its identity, and the thread is known to be intact.
bool beginCall(Frame &frame, const Site &site, Route route, void (*proceed)(Frame *));

} // namespace weft

extern "C" {

// A binary calls these from its first constructor and its last destructor.
WEFT_EXPORT void __weft_add_binary(std::uint32_t weaveVersion, const weft::Site *begin,
                                   const weft::Site *end) asm(WEFT_VERSIONED("__weft_add_binary"));
WEFT_EXPORT void __weft_remove_binary(const weft::Site *begin);

// True if the body must run now. Hooks in the function itself pass null for `body` and `proceed`.
WEFT_EXPORT bool __weft_enter(weft::Frame *frame, const weft::Site *site, void *body,
                              void *frameAddress, void (*proceed)(weft::Frame *));
WEFT_EXPORT bool __weft_proceed(weft::Frame *frame);
WEFT_EXPORT void __weft_leave(weft::Frame *frame);
WEFT_EXPORT void __weft_unwind(weft::Frame *frame, _Unwind_Exception *exception);

// Woven code calls the hooks below only while __weft_active is set, in every function of a woven
// file. None of them unwinds.

// Before longjmp and its kin, with their buffer.
WEFT_EXPORT void __weft_jump(const void *buffer);
// After each return from setjmp, with its result, or from another function that returns twice, with 1.
WEFT_EXPORT void __weft_land(int result);
// Before and after swapcontext, setcontext, jump_fcontext and ontop_fcontext.
WEFT_EXPORT void __weft_switch_away();
WEFT_EXPORT void __weft_switch_back();

// In woven functions only: before __cxa_throw, __cxa_rethrow, std::rethrow_exception and
// __cxa_begin_catch, with their arguments. Without debug information the file is "".
WEFT_EXPORT void __weft_throw(const weft::Site *site, const char *file, std::uint32_t line,
                              const void *object, const void *typeInfo);
WEFT_EXPORT void __weft_rethrow(const weft::Site *site, const char *file, std::uint32_t line,
                                const void *const *cxaGlobals);
WEFT_EXPORT void __weft_rethrow_pointer(const weft::Site *site, const char *file,
                                        std::uint32_t line, const void *const *exceptionPointer);
WEFT_EXPORT void __weft_catch(const weft::Site *site, const char *file, std::uint32_t line,
                              const _Unwind_Exception *exception);
// At a landing pad that will run destructors.
WEFT_EXPORT void __weft_clean_up(const weft::Site *site, const _Unwind_Exception *exception);
}
