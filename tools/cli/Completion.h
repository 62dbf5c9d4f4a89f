// Completion for bash, made from a program's command tables.
#pragma once

#include "tools/cli/Command.h"

namespace weft::cli {

// A script to be evaluated by bash.
std::string bashCompletion(const Program &program);

} // namespace weft::cli
