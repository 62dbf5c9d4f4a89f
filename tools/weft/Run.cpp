#include "tools/weft/Commands.h"

namespace weft {

cli::Command runCommand() {
  return {.name = "run", .run = []() -> int { throw cli::Failure("run is not built yet"); }};
}

} // namespace weft
