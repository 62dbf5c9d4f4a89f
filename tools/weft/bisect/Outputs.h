// Finds a build's outputs without knowing its tool.
#pragma once

#include "tools/weft/bisect/Files.h"

#include <set>

namespace weft::bisect {

using Paths = std::set<fs::path>;

// The current folder, and each that the command names and that holds a Makefile or a build.ninja.
Paths buildFoldersOf(const std::string &command);

// Every object file, library and program under these folders.
Paths binariesIn(const Paths &folders);

// What kind of binary it is. A shared library counts as a program.
bool isObject(const fs::path &binary);
bool isProgram(const fs::path &binary);

} // namespace weft::bisect
