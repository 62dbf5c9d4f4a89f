// Tells the runtime when a woven function throws, rethrows, cleans up or catches.
//
// The hooks go in after optimisation, which they so leave alone. Until then, labels say whose code
// each throw and catch is.
#pragma once

namespace llvm {
class Function;
class GlobalVariable;
class Module;
} // namespace llvm

namespace weft {

void labelWithSite(llvm::Function &function, const llvm::GlobalVariable &site);
// Also labels its throws and catches, which keep the label wherever they are inlined.
void labelBeforeInlining(llvm::Function &function, const llvm::GlobalVariable &site);

// Adds the exception hooks of runtime/entry/Hooks.h, and removes the labels.
void addExceptionHooks(llvm::Module &module);

} // namespace weft
