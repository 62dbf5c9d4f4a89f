// Control of the optimiser for each function, and the plugin's half of `weft bisect`. It needs no
// weaving, and leaves the code as it is wherever nothing is held back.
#pragma once

#include <functional>

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace weft {

struct Compilation;

// To be called at the start of the pipeline, before the module is woven.
using StartControl = std::function<void(llvm::Module &, const Compilation &)>;

// Watches the builder's pipeline, and the back end after it.
StartControl registerOptimiserControl(llvm::PassBuilder &builder);

} // namespace weft
