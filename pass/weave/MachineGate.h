// Light gates for x86-64 and AArch64. They are data before the function's code, so that code is
// exactly what it would be unwoven:
//
//   stub:  lea state(%rip), %r11
//          jmp *16(%r11)            // to the runtime's trampoline, which calls `body`
//   add:   nop                      // becomes `jmp stub` while the site is armed
//   body:  ...
#pragma once

#include "pass/weave/Sites.h"

namespace weft {

// Adds the site too. Without `isPatched` the gate tests the site's state. False, with nothing
// changed, for another CPU or for a function that a trampoline cannot call.
bool addMachineGate(llvm::Function &function, const FunctionInfo &info, bool isPatched,
                    SiteWriter &sites);

} // namespace weft
