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

inline cli::Program program() {
  return {.name = "trace-dump",
          .summary =
              "Shows Weft's traces. With no arguments, replays the newest run in this directory.",
          .commands = {replayCommand(), reportCommand(), graphCommand(), stackCommand(),
                       objectsCommand(), diffCommand(), infoCommand(), exportCommand()},
          .defaultCommand = "replay"};
}

} // namespace weft::dump
