// Lists the open calls of an interrupted thread. It takes no lock, and tests each page of the stack
// before it reads there, so a wrong unwind table only ends the walk early.
#pragma once

#include "runtime/platform/CallFrames.h"

namespace weft::platform {

class StackWalk {
public:
  // At the interrupted instruction. `context` is a signal handler's third argument.
  void begin(const void *context);
  // Goes to the caller. False if there is none, or if it cannot be found.
  bool next();

  // In the instruction that was interrupted, or in a call instruction.
  std::uintptr_t address() const { return address_; }
  // Zero if no unwind table covers the address.
  std::uintptr_t functionStart() const { return rules_->functionStart; }
  // Whether the last next() failed because this is the thread's first function.
  bool reachedEnd() const { return reachedEnd_; }

private:
  struct Remembered {
    std::uintptr_t address;
    FrameRules rules;
  };

  void moveTo(std::uintptr_t address);
  bool evaluate(ValueRule rule, std::uintptr_t frameAddress, std::uintptr_t &value);

  Registers registers_;
  std::uintptr_t address_, readablePage_;
  const FrameRules *rules_;
  bool isInterrupted_, reachedEnd_;
  // A deep stack repeats a few addresses. A library may be unloaded between two walks.
  std::array<Remembered, 64> remembered_;
};

} // namespace weft::platform
