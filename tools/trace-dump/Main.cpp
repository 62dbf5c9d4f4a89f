// The `trace-dump` program.
#include "tools/trace-dump/Commands.h"

int main(int argc, char **argv) {
  using namespace weft::dump;
  const weft::cli::Program program{
      .name = "trace-dump",
      .summary =
          "Shows Weft's traces. With no arguments, replays the newest run in this directory.",
      .commands = {replayCommand(), reportCommand(), graphCommand(), stackCommand(),
                   objectsCommand(), diffCommand(), infoCommand(), exportCommand()},
      .defaultCommand = "replay"};
  return weft::cli::runProgram(program, {argv, argv + argc});
}
