// Keeps the calls that `calls` selects, where Clang or the C library would put something else in
// their place: a builtin or a macro.
#pragma once

#include "pass/Compilation.h"

#include <clang/AST/Expr.h>
#include <llvm/ADT/StringSet.h>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace weft {

// The extern "C" function of this name, if the file declares one.
clang::FunctionDecl *findLibraryFunction(clang::ASTContext &context, llvm::StringRef name);

class LibraryCalls {
public:
  LibraryCalls(clang::CompilerInstance &compiler, const Options &options);

  // Has the code generator emit calls for the selected builtins, as -fno-builtin-NAME would. It
  // must come once parsing has begun, so that checks and constant evaluation still know them.
  void callBuiltinsByName();
  bool isCalledByName(const clang::FunctionDecl &builtin) const;

  // Makes `__builtin_memcpy(...)` a call of memcpy.
  void edit(clang::CallExpr &call, const clang::FunctionDecl &caller);

private:
  clang::CompilerInstance &compiler_;
  const Options &options_;
  bool hasStarted_;
  llvm::StringSet<> builtins_;
};

// Undoes callBuiltinsByName in the IR, so that the optimiser knows a dormant call's function.
void restoreBuiltins(llvm::Module &module, const clang::CompilerInstance &compiler);

} // namespace weft
