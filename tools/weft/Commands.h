// The commands of `weft`, one file each.
#pragma once

#include "tools/cli/Command.h"

namespace weft {

cli::Command runCommand();
cli::Command profileCommand();
cli::Command sitesCommand();
cli::Command ctlCommand();
cli::Command mapCommand();
cli::Command bisectCommand();
cli::Command sweepCommand();

} // namespace weft
