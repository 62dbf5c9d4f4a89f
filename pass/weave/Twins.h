// A twin runs an armed call that needs a frame, for advice or for values. It has the parameters of
// the functions that it serves, so the back end alone decides where they lie. runtime/entry/Hooks.h
// shows what it does.
//
// One twin serves every function of a signature. The optimiser sees only its declaration.
#pragma once

#include "pass/weave/ObjectSizes.h"
#include "pass/weave/Sites.h"

#include <llvm/IR/IRBuilder.h>

namespace weft {

// Calls a twin with the arguments of the builder's function, and then `site` and `body`.
llvm::CallInst *forwardToTwin(llvm::IRBuilderBase &builder, const FrameLayout &layout,
                              llvm::Constant *site, llvm::Constant *body);
// Whether forwardToTwin declared it.
bool isTwinOfFunctions(const llvm::Function &function);
// Such a twin's counterpart for gates in machine code. In place of the last two parameters it takes
// the stub's link, in the register for `nest`.
llvm::Function *twinForStubs(llvm::Function &twin, unsigned bodyDistance);

// Puts a gate before one direct call. `layout` is for the callee's declared parameters.
void addGateAtCall(llvm::CallBase &call, const SiteGlobals &site, const FrameLayout &layout,
                   const ObjectSizes &sizes);

// Gives the twins that are still used their bodies.
void defineTwins(llvm::Module &module);

} // namespace weft
