// Gates for x86-64 and AArch64. They are data before the function's code, so that code is exactly
// what it would be with no gate:
//
//   link:  .long site - link
//   stub:  lea link(%rip), %r10
//          jmp entry               // shared; it leads to the runtime's trampoline, or to a twin
//   add:   nop                     // becomes `jmp stub` while the site is armed; or else:
//          cmpb $1, state; jae stub
//   body:  ...
#pragma once

#include "pass/weave/Sites.h"

namespace weft {

// Both return false, with nothing changed, for another CPU or for a function that they cannot serve.

// Adds the site too. Without `isPatched` the gate tests the site's state.
bool addLightGate(llvm::Function &function, const FunctionInfo &info, bool isPatched,
                  SiteWriter &sites);

// `twin` is the one that the function's gate in IR called.
bool addExactGate(llvm::Function &function, const SiteGlobals &site, llvm::Function &twin);

} // namespace weft
