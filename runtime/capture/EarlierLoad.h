// A library that is loaded again keeps its ids, perhaps at another address.
#pragma once

#include "runtime/capture/Description.h"
#include "runtime/capture/SiteValues.h"

namespace weft {

// Frees what was worked out for the earlier copy, which must be unmapped. It needs the registry's
// lock.
inline void forgetEarlierLoad(const Binary &binary) {
  forgetDescriptions(binary);
  forgetValues(binary);
}

} // namespace weft
