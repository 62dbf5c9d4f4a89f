// The commands of `trace-dump`, one file each.
#pragma once

#include "tools/cli/Command.h"

namespace weft::dump {

cli::Command replayCommand();
cli::Command reportCommand();
cli::Command graphCommand();
cli::Command stackCommand();
cli::Command objectsCommand();
cli::Command diffCommand();
cli::Command infoCommand();
cli::Command exportCommand();

} // namespace weft::dump
