// Tells a library's headers from the project's own.
#pragma once

#include <clang/Basic/SourceLocation.h>

namespace clang {
class CompilerInstance;
} // namespace clang

namespace weft {

// What a macro writes belongs to the macro's user.
bool isInSystemHeader(clang::CompilerInstance &compiler, clang::SourceLocation location);

} // namespace weft
