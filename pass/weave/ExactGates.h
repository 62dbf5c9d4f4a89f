// The gate of an exact function. The optimiser sees this, and may inline it with the function:
//
//   int add(int a, int b) {
//     if (state)
//       return __weft_twin_1F3A(a, b, &site, add);
//     return a + b;
//   }
//
// Afterwards each inlined gate just calls `add`, and add's own gate moves out of its body, into
// machine code before it or into a wrapper. So an armed call enters the body once.
#pragma once

#include "pass/weave/Sites.h"

#include <llvm/IR/PassManager.h>

namespace weft {

// Leaves a note for addGates.
void planGate(llvm::Function &function, const SiteGlobals &site, const FrameLayout &layout);

// Runs before any inlining, but after gcov and -finstrument-functions, whose counts so belong to
// the body. False if there was nothing to do.
bool addGates(llvm::Module &module);

// Drops pragmas that a loop cannot obey because of a gate in it, and that LLVM would warn of.
void withdrawLoopDemands(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

void finishGates(llvm::Module &module);

} // namespace weft
