// libweft_start.a, which the wrappers link into every program. It starts the runtime where no woven
// code does, so that WEFT is never ignored.
#include "runtime/entry/Hooks.h"

namespace {

// The earliest priority that is not reserved.
[[gnu::constructor(101)]] void start() { __weft_add_binary(weft::WeaveVersion, nullptr, nullptr); }

} // namespace
