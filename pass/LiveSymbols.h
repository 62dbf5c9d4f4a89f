// Finds the symbols that a module can reach while no advice is attached.
//
// It follows constants through branches, local variables, arguments and results, once for each set
// of constant arguments that a function gets. The optimiser knows more, but asking it would double
// the time of every compilation. A symbol that is left out is certainly unused.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class GlobalValue;
class Module;
} // namespace llvm

namespace weft {

llvm::DenseSet<const llvm::GlobalValue *> findLiveSymbols(llvm::Module &module);

// It also follows constants through local objects, but may leave out a symbol that is used.
llvm::DenseSet<const llvm::GlobalValue *> guessLiveSymbols(llvm::Module &module);

} // namespace weft
