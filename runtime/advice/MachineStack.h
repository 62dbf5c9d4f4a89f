// Walks the machine's stack with the unwinder, which is slow and may take the loader's lock.
#pragma once

#include "common/format/OpenCall.h"
#include "runtime/core/Frame.h"

#include <unwind.h>

namespace weft {

struct MachineFrame {
  std::uintptr_t functionStart;
  std::uintptr_t returnAddress;
  std::uint64_t place; // of its stack pointer, as Frame::identity has it
};

inline bool liesAbove(std::uint64_t upper, std::uint64_t lower) {
  return format::height(format::RawEvent{upper}.position(), format::RawEvent{lower}.position()) > 0;
}

// Visits the frames above a call of this thread, innermost first, while `visit` returns true.
template <class Visit> void forEachFrameAbove(const Frame &frame, Visit visit) {
  bool isAbove = false;
  auto step = [&](_Unwind_Context *context) {
    const MachineFrame found{
        _Unwind_GetRegionStart(context), _Unwind_GetIP(context),
        identityOf(0, reinterpret_cast<const void *>(_Unwind_GetCFA(context)))};
    isAbove = isAbove || liesAbove(found.place, frame.identity);
    return !isAbove || found.returnAddress == 0 || visit(found);
  };
  _Unwind_Backtrace(
      [](_Unwind_Context *context, void *data) {
        return (*static_cast<decltype(step) *>(data))(context) ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &step);
}

} // namespace weft
