#include "tools/weft/Commands.h"

namespace weft {

cli::Command mapCommand() {
  return {.name = "map", .run = []() -> int { throw cli::Failure("map is not built yet"); }};
}

} // namespace weft
