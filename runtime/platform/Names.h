// The names of error numbers and signals, which only glibc 2.32 and later can tell.
#pragma once

#include <string_view>

namespace weft::platform {

// Reads a name such as ENOENT. Zero if it is none.
int errorNumberNamed(std::string_view name);

// Such as USR2. Null for a real-time signal, and for a number that is no signal.
const char *signalName(int number);

} // namespace weft::platform
