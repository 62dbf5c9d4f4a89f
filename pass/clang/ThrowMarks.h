// Lets advice throw from a function that has nothing in it that throws.
//
// Clang notices that a body cannot throw, and gives later calls in the same file no handlers, before
// any pass runs. So each body that may throw by its type gets a call that Clang knows nothing of,
// which is taken out of the IR again.
#pragma once

namespace clang {
class FunctionDecl;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace weft {

class ThrowMarker {
public:
  void mark(clang::FunctionDecl &function);

private:
  clang::FunctionDecl *mark_ = nullptr;
};

void removeThrowMarks(llvm::Module &module);

} // namespace weft
