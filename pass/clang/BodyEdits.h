// Edits the bodies of the project's functions after Clang has checked them and before it generates
// their code, so that it keeps the calls and the handlers that advice needs.
#pragma once

#include "pass/Options.h"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace weft {

// It must see declarations before the code generator does.
std::unique_ptr<clang::ASTConsumer> makeBodyEditor(clang::CompilerInstance &compiler,
                                                   const Options &options);

} // namespace weft
