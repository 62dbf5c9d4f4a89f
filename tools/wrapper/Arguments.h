// Reads a Clang command line, just far enough to know what Weft must add to it.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace weft::wrapper {

struct Arguments {
  std::vector<std::string> forClang;
  // KEY=VALUE or KEY, from --weft-KEY and -fplugin-arg-weft-KEY, in their order.
  std::vector<std::string> options;
  // Clang will make an executable or a shared library.
  bool links = false;
  bool linksStatically = false;
};

Arguments readArguments(std::span<char *> words);

} // namespace weft::wrapper
