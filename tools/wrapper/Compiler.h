// The Clang that the wrappers run, and the programs around it. Starting Clang takes as long as a
// small compilation, so these look at files rather than ask it.
#pragma once

#include "tools/wrapper/Arguments.h"

namespace weft::wrapper {

// The one that WEFT_CLANG names, or else the newest on PATH that a plugin was built for.
std::filesystem::path chooseCompiler();

// A tool such as llvm-ar, of the compiler's own version.
std::filesystem::path findTool(const std::filesystem::path &compiler, const std::string &name);

// Fills in the linker and the sysroot, where only the compiler's configuration files give them.
Mode withConfiguration(const std::filesystem::path &compiler, Mode mode);

// False wherever there is doubt.
bool linksWithGnuLd(const std::filesystem::path &compiler, const Mode &mode);

} // namespace weft::wrapper
