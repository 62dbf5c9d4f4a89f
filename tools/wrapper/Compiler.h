// Chooses the Clang that the wrappers run.
#pragma once

#include <filesystem>

namespace weft::wrapper {

struct Compiler {
  std::filesystem::path path;
  int version = 0;
};

// The one that WEFT_CLANG names, or else the newest on PATH that a plugin was built for.
Compiler chooseCompiler();

} // namespace weft::wrapper
