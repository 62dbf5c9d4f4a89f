// Lets a program build although exact weaving keeps code that the optimiser would drop:
//
//   static inline int has_radio(void) { return 0; }
//   ... has_radio() ? radio_start() : 0 ...      // nothing defines radio_start
//
// Advice may change has_radio's result, so the call stays. A symbol that only such code uses
// becomes a weak reference, and loses any `error` attribute. If advice does lead there and the
// symbol is missing, the program ends with a message.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace weft {

// `mark(value, folded)` is `value`, where plain Clang would have put the constant `folded`.
inline constexpr const char *UnfoldedMark = "__weft_unfolded";

// Comes before weaving. It also removes the marks.
void weakenDeadReferences(llvm::Module &module, bool weavesExactly);

} // namespace weft
