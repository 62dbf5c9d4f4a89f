// The `trace-dump` program.
#include "tools/trace-dump/Commands.h"

int main(int argc, char **argv) {
  return weft::cli::runProgram(weft::dump::program(), {argv, argv + argc});
}
