// Pointcuts over the code map, which knows less about a function than the plugin does.
#pragma once

#include "common/pointcut/Pointcut.h"

namespace weft::codemap {

// As Pointcut::parse, but refuses terms that would match wrongly for want of facts.
inline bool parsePointcut(std::string_view text, Pointcut &pointcut, Message &error) {
  if (!pointcut.parse(text, {}, error))
    return false;
  for (const SourceFact fact : {SourceFact::Bases, SourceFact::Tags, SourceFact::Declaration})
    if (const std::string_view term = pointcut.termNeeding(fact); !term.empty())
      return error.fail(
          "'%.*s' needs base classes, tags or declarations, which the code map does not know; "
          "select by name, class, namespace or file",
          static_cast<int>(term.size()), term.data());
  return true;
}

} // namespace weft::codemap
