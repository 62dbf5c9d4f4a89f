// Function facts that own their texts.
#pragma once

#include "common/abi/FunctionFacts.h"

#include <string>

namespace weft {

// The fields mean what they do in FunctionFacts.
struct FunctionInfo {
  std::string symbol, name, parameters, namespaceName, classes, file, module, tags, signature,
      types;
  std::uint32_t line = 0;
  std::uint32_t flags = 0;

  static FunctionInfo copyOf(const FunctionFacts &facts) {
    return {facts.symbol,    facts.name,  facts.parameters, facts.namespaceName,
            facts.classes,   facts.file,  facts.module,     facts.tags,
            facts.signature, facts.types, facts.line,       facts.flags};
  }

  // Valid until this object changes or moves.
  FunctionFacts facts() const {
    return {
        symbol.c_str(), name.c_str(),   parameters.c_str(), namespaceName.c_str(), classes.c_str(),
        file.c_str(),   module.c_str(), tags.c_str(),       signature.c_str(),     types.c_str(),
        line,           flags};
  }
};

} // namespace weft
