// Lets a program build although it needs a constant that only inlining supplies:
//
//   static inline int square(int a) { return a * a; }
//   asm("int %0" :: "i"(square(2)));
//
// A gate would make the result unknown. So the calls that such an operand depends on go to copies
// that are not woven, and a function that passes a parameter on to one is left alone.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace weft {

struct Immediates {
  // These compile only where they are inlined, so they can have no copy for armed calls.
  llvm::DenseSet<const llvm::Function *> needInlining;
  llvm::DenseSet<const llvm::Function *> copies;
};

Immediates keepImmediates(llvm::Module &module);

} // namespace weft
