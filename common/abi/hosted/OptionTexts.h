// The compile-time options as they were typed. The wrappers and the plugin must read them alike.
#pragma once

#include "common/abi/CompileOptions.h"
#include "common/support/Message.h"

#include <span>
#include <string>

namespace weft {

class OptionTexts {
public:
  // Each flag is KEY or KEY=VALUE, and was typed after `prefix`. The environment supplies the rest.
  bool read(std::span<const std::string> flags, const char *prefix, Message &error);

  // Empty if not given. Repeated terms are joined by line ends.
  const std::string &operator[](CompileKey key) const {
    return texts_[static_cast<std::size_t>(key)];
  }

private:
  bool readFlag(const std::string &flag, const char *prefix, Message &error);
  void add(const CompileOption &option, const char *value);

  std::array<std::string, CompileOptions.size()> texts_;
};

} // namespace weft
