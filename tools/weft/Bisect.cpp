#include "tools/weft/Commands.h"

namespace weft {

cli::Command bisectCommand() {
  return {.name = "bisect", .run = []() -> int { throw cli::Failure("bisect is not built yet"); }};
}

} // namespace weft
