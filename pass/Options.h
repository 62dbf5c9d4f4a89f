// The options of one compilation, from flags and the environment.
#pragma once

#include "common/abi/hosted/OptionTexts.h"
#include "common/pointcut/Pointcut.h"
#include "pass/optimiser/Rules.h"

#include <span>
#include <string>
#include <vector>

namespace weft {

class Options {
public:
  // Each flag is KEY or KEY=VALUE.
  bool parse(std::span<const std::string> flags, Message &error);

  const std::string &text(CompileKey key) const { return texts_[key]; }

  // Parses terms that belong to `key`, and notes the rules files that they name. `base` is what a
  // leading exclusion starts from.
  bool parsePointcut(CompileKey key, std::string_view terms, const char *base, Pointcut &pointcut,
                     Message &error);

  bool weaves() const { return weaves_; }
  void stopWeaving() { weaves_ = false; }
  // Light weaving alone must leave the code as it is.
  bool weavesExactly() const {
    return weaves_ && !light.isAll() && text(CompileKey::Scope) != "none";
  }
  bool controlsOptimiser() const;

  // Whether `calls` selects the C library's function of this name.
  bool callsSelectsLibraryFunction(std::string_view name) const;
  // True for a list such as `system`, which takes in functions that the user has not thought of.
  bool callsIsSweeping() const { return callsSelectsLibraryFunction("weft_no_such_function"); }

  std::string moduleName(std::string_view sourceFile) const;

  Pointcut scope, light, calls;
  OptimiserRules optimiser;
  bool patchGate = true;
  std::vector<std::string> rulesFiles;
  // One that names alone cannot answer, after its option's key, or nothing.
  std::string termNeedingSource;

private:
  bool parseWeaving(Message &error);

  OptionTexts texts_;
  bool weaves_ = false;
};

} // namespace weft
