// With libweft.a, a process can hold several copies of the runtime. Each would see only some of the
// calls, and so give wrong trees. The first copy that is put to work claims the process.
#pragma once

#include "common/support/Message.h"

namespace weft {

// False if another copy has the claim. Either way, this copy's binary stays loaded from now on. The
// first call may use the loader, so it must hold no lock and must not be in a signal handler.
bool claimProcess(Message &error);

} // namespace weft
