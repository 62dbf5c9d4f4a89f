// How `weft ctl` and the `control` aspect talk.
//
// The process has no thread or descriptor for it, only a signal handler. `weft ctl` listens on an
// abstract Unix socket with a random number in its name, and queues the signal with that number.
// The handler connects, reads the request and answers. A request is a verb's letter and then any
// options; an answer is a verdict and then a line of text. Each ends where its sender shuts the
// socket.
#pragma once

#include <cstddef>
#include <string_view>

namespace weft::control {

// The C library keeps this signal for cancelling threads. So a program can neither handle, block nor
// wait for it, and the library's own handler ignores one that was queued.
constexpr int Signal = 32;

// The number follows, in hexadecimal.
inline constexpr std::string_view NamePrefix = "weft-ctl-";
constexpr std::size_t MaxRequestBytes = 1 << 20;

enum class Verb : char { On = '+', Off = '-', Snapshot = 's', Status = '?', Profile = 'p' };
enum class Verdict : char { Done = 'y', Refused = 'n' };

} // namespace weft::control
