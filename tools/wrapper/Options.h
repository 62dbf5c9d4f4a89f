// The compile-time options of one command, and everything else that decides what the plugin does.
#pragma once

#include "common/CompileOptions.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace weft::wrapper {

// The value of each option that is set, by a flag or else by the environment.
using Options = std::map<CompileKey, std::string>;

// Each flag is KEY=VALUE or KEY. Throws for one that the plugin would not know.
Options readOptions(const std::vector<std::string> &flags);

// Clang hands no flags to a plugin when the input is IR, but the environment always reaches it.
void exportOptions(const Options &options);

// Changes whenever the options, a rules file or one of the programs does. Compiler caches see the
// command line, so that is where it goes.
std::string digest(const Options &options, const std::vector<std::filesystem::path> &programs);

} // namespace weft::wrapper
