// Tells the runtime when control moves between frames without a call or a return.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace weft {

// Adds the jump, land and switch hooks of runtime/entry/Hooks.h to every function of the module.
void addJumpHooks(llvm::Module &module);

} // namespace weft
