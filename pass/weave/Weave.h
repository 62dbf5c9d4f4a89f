// Changes a module's IR to weave it. docs/weaving.md shows the code that results.
#pragma once

#include "pass/Selection.h"

namespace llvm {
class Module;
} // namespace llvm

namespace weft {

// Runs once, at the start of the pipeline. It gives exact functions their gates, and leaves notes in the
// IR for weaveLate. `patchGate` is false for `gate=branch`.
void weaveEarly(llvm::Module &module, const Selection &selection, bool patchGate);

// ThinLTO may leave coroutines for the linker to split, but weaveLate needs their parts.
bool hasUnsplitCoroutines(const llvm::Module &module);

// Runs after optimisation, and finishes what weaveEarly began: no module may have one without the
// other. A second run changes nothing.
void weaveLate(llvm::Module &module);

} // namespace weft
