// Tells a process that hangs from one that has died, which its trace alone cannot.
#pragma once

#include "tools/reader/Recording.h"

namespace weft::reader {

// How long the process has been recording, if it is on this machine and still is.
std::optional<std::uint64_t> ageIfRunning(const Recording &recording);

} // namespace weft::reader
