// The general registers of an interrupted thread, by the numbers that DWARF gives them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <ucontext.h>

namespace weft::platform {

// CallPushBytes is what a call instruction puts on the stack.
#if defined(__x86_64__)
constexpr unsigned RegisterCount = 17, StackRegister = 7, ReturnRegister = 16, CallPushBytes = 8;
#elif defined(__i386__)
constexpr unsigned RegisterCount = 9, StackRegister = 4, ReturnRegister = 8, CallPushBytes = 4;
#elif defined(__aarch64__)
constexpr unsigned RegisterCount = 32, StackRegister = 31, ReturnRegister = 30, CallPushBytes = 0;
#elif defined(__riscv)
constexpr unsigned RegisterCount = 32, StackRegister = 2, ReturnRegister = 1, CallPushBytes = 0;
#endif

struct Registers {
  std::uintptr_t instruction;
  std::array<std::uintptr_t, RegisterCount> values;
};

// `context` is a signal handler's third argument.
inline Registers registersOf(const void *context) {
  const mcontext_t &saved = static_cast<const ucontext_t *>(context)->uc_mcontext;
  Registers registers{};
#if defined(__x86_64__) || defined(__i386__)
#if defined(__x86_64__)
  constexpr int Order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                           REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                           REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
#else
  constexpr int Order[] = {REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP,
                           REG_EBP, REG_ESI, REG_EDI, REG_EIP};
#endif
  for (unsigned number = 0; number < RegisterCount; ++number)
    registers.values[number] = saved.gregs[Order[number]];
  registers.instruction = registers.values[ReturnRegister];
#elif defined(__aarch64__)
  std::ranges::copy(saved.regs, registers.values.begin());
  registers.values[StackRegister] = saved.sp;
  registers.instruction = saved.pc;
#elif defined(__riscv)
  std::ranges::copy(saved.__gregs, registers.values.begin());
  registers.instruction = saved.__gregs[0];
#endif
  return registers;
}

// Without the signature that pointer authentication adds.
inline std::uintptr_t plainReturnAddress(std::uintptr_t address) {
#if defined(__aarch64__)
  return address & ((std::uintptr_t{1} << 48) - 1);
#else
  return address;
#endif
}

} // namespace weft::platform
