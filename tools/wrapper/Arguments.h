// Reads a Clang command line with Clang's own option table, to know what Weft must add to it.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace weft::wrapper {

using Words = std::vector<std::string>;

// A CPU and a C library, which is what a runtime is built for.
struct Platform {
  std::string cpu, system, library;

  // Such as x86_64-linux-musl.
  std::string name() const { return cpu + '-' + system + '-' + library; }
  bool operator==(const Platform &) const = default;
};

// The one that these programs run on.
Platform nativePlatform();

// What Clang has been asked to do.
struct Mode {
  bool links = false; // into an executable or a shared library that can use the runtime
  bool isStatic = false;
  bool isOrdinaryProgram = true; // not a library, and with libc's start-up code
  bool collectsSections = false;
  bool hasLinkerScript = false;
  bool namesStaticRuntime = false;
  bool choosesUnwinder = false;
  bool partitionsModule = false; // after link-time optimisation
  bool onlyPreprocesses = false;
  bool onlyListsDependencies = false;
  bool writesDependencies = false; // beside its real output
  bool isIncomplete = false;       // the last option lacks its value

  Platform platform;
  std::string triple; // as --target has it, or empty
  std::string sysroot;
  std::string linker; // a path, a program's name such as ld.lld, or empty for Clang's default
  Words programFolders, libraryFolders; // from -B and -L
};

struct Arguments {
  Words forClang;
  // KEY=VALUE or KEY, from --weft-KEY and -fplugin-arg-weft-KEY, in their order.
  Words options;
  Mode mode;
};

Arguments readArguments(std::span<char *> words);

// What Clang's configuration files ask for, which counts where the command line is silent.
Mode readConfiguration(const std::vector<std::filesystem::path> &files);

} // namespace weft::wrapper
