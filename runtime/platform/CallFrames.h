// Reads from a binary's unwind tables (.eh_frame) how to find the caller of the code at an address.
//
// libgcc's unwinder does not suit a signal that may come at any instruction. It can take the
// loader's lock or call malloc, and it follows a wrong table into a crash.
#pragma once

#include "runtime/platform/Registers.h"

namespace weft::platform {

// A value is a base plus an offset, or the word in memory at that address.
struct ValueRule {
  // Bases other than a register. The frame's address is the caller's stack pointer before the call.
  static constexpr std::uint8_t FrameAddress = 0xfd, Undefined = 0xfe, TooComplex = 0xff;

  std::uint8_t base;
  bool isInMemory;
  std::int32_t offset;
};

struct FrameRules {
  std::uintptr_t functionStart; // zero if no table covers the address
  bool isSignalFrame;           // the "caller" was interrupted, and has no return address
  std::uint8_t returnRegister;
  ValueRule frameAddress;
  std::array<ValueRule, RegisterCount> callerRegisters;
};

// The rules that hold at the first instruction of any function.
FrameRules rulesAtEntry();
// Those too, if the tables do not cover the address. The binary must stay loaded meanwhile.
FrameRules rulesAt(std::uintptr_t address);

} // namespace weft::platform
