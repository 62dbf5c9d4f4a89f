#include "runtime/platform/StackWalk.h"

#include "runtime/platform/Pages.h"
#include "runtime/platform/Stacks.h"

namespace weft::platform {

void StackWalk::begin(const void *context) {
  for (Remembered &each : remembered_)
    each.address = 0;
  registers_ = registersOf(context);
  readablePage_ = 1;
  isInterrupted_ = true;
  reachedEnd_ = false;
  moveTo(registers_.instruction);
}

void StackWalk::moveTo(std::uintptr_t address) {
  Remembered &known = remembered_[(address ^ address >> 6) % remembered_.size()];
  if (known.address != address || address == 0)
    known = {address, rulesAt(address)};
  address_ = address;
  rules_ = &known.rules;
}

bool StackWalk::evaluate(ValueRule rule, std::uintptr_t frameAddress, std::uintptr_t &value) {
  if (rule.base > ValueRule::FrameAddress)
    return false;
  value = (rule.base == ValueRule::FrameAddress ? frameAddress : registers_.values[rule.base]) +
          rule.offset;
  if (!rule.isInMemory)
    return true;
  const std::uintptr_t page = value & -pageBytes();
  if (value % sizeof value != 0 || page == 0 ||
      (page != readablePage_ && readableDownTo(page, page + 1) != page))
    return false;
  readablePage_ = page;
  value = *reinterpret_cast<const std::uintptr_t *>(value);
  return true;
}

bool StackWalk::next() {
  // Stubs, PLT entries and hand-written leaves have no usable table, but push nothing either.
  const bool isGuess = functionStart() == 0 || rules_->frameAddress.base == ValueRule::TooComplex;
  if (isGuess && !isInterrupted_)
    return false;
  const FrameRules rules = isGuess ? rulesAtEntry() : *rules_;
  reachedEnd_ = rules.callerRegisters[rules.returnRegister].base == ValueRule::Undefined;
  std::uintptr_t frameAddress = 0;
  if (reachedEnd_ || !evaluate(rules.frameAddress, 0, frameAddress))
    return false;

  Registers caller;
  for (unsigned number = 0; number < RegisterCount; ++number)
    if (!evaluate(rules.callerRegisters[number], frameAddress, caller.values[number])) {
      if (number == rules.returnRegister)
        return false;
      caller.values[number] = 0;
    }
  caller.instruction = plainReturnAddress(caller.values[rules.returnRegister]);
  reachedEnd_ = caller.instruction == 0 && !isGuess;
  if (caller.instruction == 0 || (caller.instruction == registers_.instruction &&
                                  caller.values[StackRegister] == registers_.values[StackRegister]))
    return false;
  registers_ = caller;
  isInterrupted_ = rules.isSignalFrame;
  // A return address may already be in the next function.
  moveTo(caller.instruction - (isInterrupted_ ? 0 : 1));
  return !isGuess || functionStart() != 0;
}

} // namespace weft::platform
