#include "runtime/platform/WatchedSwitches.h"

#include "runtime/platform/Imports.h"

#include <cstdint>
#include <unwind.h>

// Boost.Context's functions, under their names before and since Boost 1.87. They are null unless
// that library was loaded with or before the runtime.
#define WEFT_BOOST_JUMP "_ZN5boost7context6detail13jump_fcontextEPvS2_"
#define WEFT_BOOST_ON_TOP "_ZN5boost7context6detail14ontop_fcontextEPvS2_PFNS1_10transfer_tES3_E"

extern "C" {
// musl lacks it.
[[gnu::weak]] int libcSwapContext(void *, void *) asm("swapcontext");
struct BoostTransfer {
  void *context, *data;
};
[[gnu::weak]] BoostTransfer oldBoostJump(void *, void *) asm("jump_fcontext");
[[gnu::weak]] BoostTransfer oldBoostOnTop(void *, void *, void *) asm("ontop_fcontext");
[[gnu::weak]] BoostTransfer boostJump(void *, void *) asm(WEFT_BOOST_JUMP);
[[gnu::weak]] BoostTransfer boostOnTop(void *, void *, void *) asm(WEFT_BOOST_ON_TOP);
}

namespace weft::platform {
namespace {

constinit const SwitchWatcher *switchWatcher;

// Boost destroys a fiber by resuming it with an exception. The runtime has no C++ library for a
// destructor to see that, so this is the personality routine of switchStacks.
[[gnu::used]] _Unwind_Reason_Code onUnwinding(int, _Unwind_Action, std::uint64_t,
                                              _Unwind_Exception *,
                                              _Unwind_Context *) asm("weftOnUnwindingSwitch");

_Unwind_Reason_Code onUnwinding(int /*version*/, _Unwind_Action actions, std::uint64_t /*kind*/,
                                _Unwind_Exception * /*exception*/, _Unwind_Context *frame) {
  if (actions & _UA_CLEANUP_PHASE)
    switchWatcher->back(reinterpret_cast<const void *>(_Unwind_GetCFA(frame)));
  return _URC_CONTINUE_UNWIND;
}

[[gnu::noinline]] const void *ownStackPointer() {
  const void *const volatile pointer = __builtin_dwarf_cfa();
  return pointer;
}

template <auto Function, class... Arguments>
[[gnu::noinline]] auto switchStacks(Arguments... arguments) {
  asm(".cfi_personality 0x1b, weftOnUnwindingSwitch"); // as a 32-bit offset
  const void *const stackPointer = ownStackPointer();
  switchWatcher->away(stackPointer);
  const auto result = original<Function>(arguments...);
  switchWatcher->back(stackPointer);
  return result;
}

template <auto Function, class... Arguments> auto watched(Arguments... arguments) {
  return switchWatcher->isUnseen(__builtin_dwarf_cfa()) ? switchStacks<Function>(arguments...)
                                                        : original<Function>(arguments...);
}

} // namespace

void watchSwitches(const dl_phdr_info &binary, const SwitchWatcher &watcher) {
  // A thread that sees a redirected import has seen this, as that is stored with release.
  if (!switchWatcher)
    switchWatcher = &watcher;
  const Redirection all[] = {
      redirection<libcSwapContext>("swapcontext", watched<libcSwapContext, void *, void *>),
      redirection<oldBoostJump>("jump_fcontext", watched<oldBoostJump, void *, void *>),
      redirection<oldBoostOnTop>("ontop_fcontext", watched<oldBoostOnTop, void *, void *, void *>),
      redirection<boostJump>(WEFT_BOOST_JUMP, watched<boostJump, void *, void *>),
      redirection<boostOnTop>(WEFT_BOOST_ON_TOP, watched<boostOnTop, void *, void *, void *>)};
  redirectImports(binary, all);
}

} // namespace weft::platform
