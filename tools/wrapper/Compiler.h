// The Clang that the wrappers run, and its linker.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace weft::wrapper {

// The one that WEFT_CLANG names, or else the newest on PATH that a plugin was built for.
std::filesystem::path chooseCompiler();

// Whether the compiler, given these flags, links with GNU ld. Its default is known only to it.
bool usesGnuLd(const std::string &compiler, const std::vector<std::string> &flags);

} // namespace weft::wrapper
