// The options that control the optimiser, parsed. docs/bisect.md describes them.
#pragma once

#include "common/pointcut/Pointcut.h"

#include <string>
#include <vector>

namespace weft {

class Options;

struct OptimiserRules {
  struct Skip {
    std::string pass;
    Pointcut functions;
  };

  // Pass names are checked later, when the target is known.
  bool parse(Options &options, Message &error);

  Pointcut optimise, inlineCallers, inlineCallees, explain;
  std::vector<Skip> skips;
};

} // namespace weft
