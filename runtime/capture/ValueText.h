// One value of a call, as `log` prints it.
#pragma once

#include "common/support/Array.h"
#include "runtime/core/Frame.h"

namespace weft {

// `slot` counts those of the site's signature: the result, any `this`, and the parameters. False if
// memory ran out.
bool appendValueText(Frame &frame, std::size_t slot, Array<char> &out);

} // namespace weft
