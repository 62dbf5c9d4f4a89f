// Reads a Clang command line, just far enough to know what Weft must add to it.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace weft::wrapper {

// What Clang has been asked to do.
struct Mode {
  bool links = false; // into an executable or a shared library that can use the runtime
  bool isStatic = false;
  bool isOrdinaryProgram = true; // not a library, and with libc's start-up code
  bool collectsSections = false;
  bool hasLinkerScript = false;
  bool namesStaticRuntime = false;
  bool partitionsModule = false;         // after link-time optimisation
  std::vector<std::string> linkerChoice; // the flags that decide which linker runs
  bool onlyPreprocesses = false;
  bool onlyListsDependencies = false;
  bool writesDependencies = false; // beside its real output
  bool isIncomplete = false;       // the last option lacks its value
};

struct Arguments {
  std::vector<std::string> forClang;
  // KEY=VALUE or KEY, from --weft-KEY and -fplugin-arg-weft-KEY, in their order.
  std::vector<std::string> options;
  Mode mode;
};

Arguments readArguments(std::span<char *> words);

} // namespace weft::wrapper
