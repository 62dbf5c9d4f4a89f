// The `weft` program.
#include "tools/weft/Commands.h"

int main(int argc, char **argv) {
  using namespace weft;
  const cli::Program program{
      .name = "weft",
      .summary = "Runs, steers and inspects programs that were built with Weft.",
      .commands = {runCommand(), profileCommand(), sitesCommand(), ctlCommand(), mapCommand(),
                   bisectCommand(), sweepCommand()}};
  return cli::runProgram(program, {argv, argv + argc});
}
