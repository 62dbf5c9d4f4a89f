// A block may load a library, call it and unload it, and its footprint must still name those calls.
#pragma once

#include "runtime/core/Frame.h"

namespace weft {

// The site itself if it is the program's, and otherwise a copy of its facts and its id that outlasts
// the library. Null if memory ran out.
const Site *lastingSite(const Site &site);

// The site that a lasting one stands for if that is loaded, and otherwise the lasting one.
const Site *currentSite(const Site *lasting);

} // namespace weft
