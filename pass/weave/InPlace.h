// Puts the hooks in the function itself, for when no twin can stand between it and its caller.
#pragma once

#include "pass/weave/Sites.h"

#include <llvm/IR/IRBuilder.h>

namespace weft {

// With a layout, advice sees the values and may skip the body. Without one the function is light:
// it has been optimised, and its call ends before any tail call that it makes.
void addHooksInPlace(llvm::Function &function, const SiteGlobals &site, const FrameLayout *layout);

// Ends those calls when they unwind. It runs after optimisation, which takes clean-up pads out of
// C functions although exceptions and cancellation do pass through them.
void addUnwindHooksInPlace(llvm::Module &module);

// A landing pad that only resumes. The function gets a personality if it has none.
llvm::BasicBlock *addPad(llvm::Function &function);

// Emits `cleanUp`, which is given the exception, wherever one leaves the function.
void onUnwind(llvm::Function &function,
              llvm::function_ref<void(llvm::IRBuilderBase &, llvm::Value *)> cleanUp);

// Inlining would put hooks at the caller's stack position, and hide the frame that a body reads.
void keepOutOfLine(llvm::Function &function);

// Gathers the fixed allocas, which must stay in the entry block, and returns the place after them.
llvm::BasicBlock::iterator afterAllocas(llvm::Function &function);

} // namespace weft
