// Exact gates, and the twins that run advice when a gate is armed:
//
//   int add(int a, int b) {
//     if (state)
//       return __weft_twin_1F3A(a, b, &site, add);
//     return a + b;
//   }
//
// One twin serves every function of a signature. It reaches the body by calling the function
// again, with a token that makes the gate let that one call through. The optimiser sees only the
// test and a declaration: the token check and the twin's body come after it.
#pragma once

#include "pass/weave/Sites.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace weft {

void addGate(llvm::Function &function, const SiteGlobals &site, const FrameLayout &layout);

// Puts a gate before one direct call. `layout` is for the callee's declared parameters.
void addGateAtCall(llvm::CallBase &call, const SiteGlobals &site, const FrameLayout &layout);

// Adds the token checks, and defines the twins that are still called.
void finishGates(llvm::Module &module);

} // namespace weft
