// The options of one compilation, from flags and the environment.
#pragma once

#include "common/CompileOptions.h"
#include "common/pointcut/Pointcut.h"
#include "pass/optimiser/Rules.h"

#include <span>
#include <string>
#include <vector>

namespace weft {

class Options {
public:
  // Each flag is KEY or KEY=VALUE. Without source facts, terms that need them are refused.
  bool parse(std::span<const std::string> flags, bool hasSourceFacts, Message &error);

  // As typed, and empty if not given. Repeated terms are joined by line ends.
  const std::string &text(CompileKey key) const { return texts_[static_cast<std::size_t>(key)]; }

  // Parses terms that belong to `key`, and notes the rules files that they name. `base` is what a
  // leading exclusion starts from.
  bool parsePointcut(CompileKey key, std::string_view terms, const char *base, Pointcut &pointcut,
                     Message &error);

  bool weaves() const { return weaves_; }
  bool controlsOptimiser() const;

  Pointcut scope, light, calls;
  OptimiserRules optimiser;
  bool patchGate = true;
  std::vector<std::string> rulesFiles;

private:
  bool readFlag(std::string_view flag, Message &error);
  bool parseWeaving(Message &error);

  std::array<std::string, CompileOptions.size()> texts_;
  bool hasSourceFacts_ = false;
  bool weaves_ = false;
};

} // namespace weft
