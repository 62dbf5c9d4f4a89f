// What the files that implement the C API share.
#pragma once

#include "common/support/Message.h"

#include <weft/weft.h>

namespace weft {

inline bool failWith(weft_error *error, const Message &message) {
  return weft_fail(error, "%s", message.text());
}

} // namespace weft
