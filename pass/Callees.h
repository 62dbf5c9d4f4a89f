// Finds the calls that `calls` selects, whatever form the C library and Clang have given them.
//
// Each selected function gets a stand-in: a bare declaration, called by just the calls to hook.
// Weaving then treats a declaration, an alias and a header's inline wrapper alike. Where woven code
// takes the function's address, it gets that of a small function that calls the stand-in.
#pragma once

#include "pass/Compilation.h"

#include <llvm/ADT/Twine.h>

namespace weft {

struct StandIn {
  llvm::Function *declaration;
  llvm::GlobalValue *callee;
};
using StandIns = std::vector<StandIn>;

// Adds the stand-ins to `selection.callees`. They must be removed once their calls have gates.
StandIns selectCallees(llvm::Module &module, const Compilation &compilation,
                       const Immediates &immediates, Selection &selection);
void removeStandIns(const StandIns &standIns);

inline std::string cannotHook(llvm::StringRef name, const llvm::Twine &reason) {
  return ("a call to " + name + " is not hooked: " + reason).str();
}

} // namespace weft
