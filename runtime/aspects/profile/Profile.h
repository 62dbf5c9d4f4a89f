// The `profile` aspect: exact counts of calls, and CPU time from samples.
#pragma once

#include "common/support/Message.h"

#include <string_view>

namespace weft {

// For `weft profile --pid`, whose request has the aspect's options. That profile ends when its
// collector says so, and leaves out forked children.
bool startProfileOnRequest(std::string_view options, Message &error);

} // namespace weft
