// How `weft ctl` and the `control` aspect talk.
//
// The aspect listens on an abstract Unix socket with a random name, and gives its thread the same
// name. So `weft ctl` finds it through /proc, no file is left behind, and nobody can take the name
// first. A request is a verb's letter and then any options; an answer is a verdict and then a line
// of text. Each ends where its sender shuts the socket.
#pragma once

#include <cstddef>
#include <string_view>

namespace weft::control {

inline constexpr std::string_view NamePrefix = "weft-ctl-";
constexpr std::size_t MaxRequestBytes = 1 << 20;

enum class Verb : char { On = '+', Off = '-', Snapshot = 's', Status = '?' };
enum class Verdict : char { Done = 'y', Refused = 'n' };

} // namespace weft::control
