#include "tools/weft/Commands.h"

namespace weft {

cli::Command sitesCommand() {
  return {.name = "sites", .run = []() -> int { throw cli::Failure("sites is not built yet"); }};
}

} // namespace weft
