#include "tools/weft/Commands.h"

namespace weft {

cli::Command ctlCommand() {
  return {.name = "ctl", .run = []() -> int { throw cli::Failure("ctl is not built yet"); }};
}

} // namespace weft
