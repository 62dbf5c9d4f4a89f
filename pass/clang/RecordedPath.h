// The path by which a site names a source file.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace weft {

// It depends on the build's folder only where plain Clang's object file does: it is the path in
// the debug information, and without any it is relative to the compiler's working folder.
std::string recordedPath(clang::CompilerInstance &compiler, llvm::StringRef spelled, bool isSystem);

} // namespace weft
