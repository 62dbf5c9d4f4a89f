// Durations as people write them on a command line.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft::cli {

// Reads "2ms" or "1.5s" as nanoseconds. Throws Failure, which names `option`.
std::uint64_t parseDuration(std::string_view option, std::string_view text);

} // namespace weft::cli
