// Source facts, read from the declarations that Clang keeps alive beside the IR.
#pragma once

#include "pass/Compilation.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace weft {

// Also tells the compiler to keep what the facts need, so it must come before code generation.
std::unique_ptr<SourceFacts> makeDeclFacts(clang::CompilerInstance &compiler,
                                           const Options &options);

} // namespace weft
