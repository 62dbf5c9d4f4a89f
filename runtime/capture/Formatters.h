// Users' formatters, which weft/formatter.h adds and removes.
#pragma once

#include "common/values/ValuePlan.h"

namespace weft {

bool anyFormatters();

// A CaptureContext::format.
std::size_t runFormatter(const ValuePlan::Type &type, const void *object, char *out,
                         std::size_t room);

} // namespace weft
