// Decides which functions the runtime's trampoline can call, on x86-64 and AArch64.
//
// It keeps the usual argument registers and copies words of stack. Only plain scalars, and structs
// that are passed as bytes, may be on the stack: for those the two ABIs and LLVM cannot disagree.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>

namespace weft {

struct Registers {
  unsigned integers = 0;
  unsigned vectors = 0;
};

struct PassingRules {
  Registers arguments;
  Registers results;
  bool resultAddressIsArgument;
};

// Whether the function leaves the stubs' scratch registers free at its entry.
bool hasUsualConvention(const llvm::Function &function);

// The size of its arguments on the stack, or nothing if the trampoline must not call it.
std::optional<unsigned> stackWordsOf(const llvm::Function &function, const PassingRules &rules);

} // namespace weft
