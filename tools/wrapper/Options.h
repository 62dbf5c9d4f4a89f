// Everything that decides what the plugin does for one command.
#pragma once

#include "common/abi/hosted/OptionTexts.h"

#include <filesystem>
#include <string>
#include <vector>

namespace weft::wrapper {

class Options {
public:
  // Each flag is KEY=VALUE or KEY. Throws for one that the plugin would not know.
  explicit Options(const std::vector<std::string> &flags);

  bool weavingIsOff() const { return texts_[CompileKey::Weave] == "off"; }
  const std::vector<std::filesystem::path> &rulesFiles() const { return rulesFiles_; }

  // Clang hands no flags to a plugin when the input is IR, but the environment always reaches it.
  void putInEnvironment() const;

  // Changes whenever the options, a rules file or one of the programs does. Compiler caches see the
  // command line, so that is where it goes.
  std::string digest(const std::vector<std::filesystem::path> &programs) const;

private:
  void findRulesFiles(const std::string &terms);

  OptionTexts texts_;
  std::vector<std::filesystem::path> rulesFiles_;
  bool isCacheable_ = true;
};

} // namespace weft::wrapper
