#include "runtime/platform/OwnStack.h"

#include "runtime/platform/Stacks.h"

namespace weft::platform {

bool OwnStack::holds(const void *pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  // Anything deeper is taken for a fiber's stack. The kernel maps nothing this near to the main one.
  constexpr std::uintptr_t MaxDepth = 64 << 20;
  if (top_ == 0) {
    const std::uintptr_t top = ownStackTop();
    lowest_ = top;
    top_ = top;
  }
  if (top_ - address >= MaxDepth)
    return false;
  if (address < lowest_ && !foundEnd_) {
    lowest_ = readableDownTo(address, lowest_);
    foundEnd_ = lowest_ > address;
  }
  return address >= lowest_;
}

} // namespace weft::platform
