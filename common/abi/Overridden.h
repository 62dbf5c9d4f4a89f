// A linker keeps the code and the site of a weak function even when it gives the name to another.
#pragma once

#include "common/abi/FunctionFacts.h"
#include "common/support/Array.h"

#include <string_view>

namespace weft {

// The indices, in order, of the sites of one binary whose functions have lost their names: to a
// strong definition, or to an earlier weak one. `factsAt` gives a site's FunctionFacts.
template <class FactsAt> Array<std::size_t> findOverridden(std::size_t sites, FactsAt factsAt) {
  const auto symbolAt = [&](std::size_t index) { return std::string_view(factsAt(index).symbol); };
  Array<std::size_t> weak;
  for (std::size_t index = 0; index < sites; ++index)
    if (factsAt(index).is(Overridable))
      weak.push(index);
  std::ranges::sort(weak, {}, [&](std::size_t index) { return std::pair(symbolAt(index), index); });

  Array<std::size_t> lost;
  for (std::size_t index = 0; index < sites && !weak.empty(); ++index) {
    const FunctionFacts rival = factsAt(index);
    if (rival.flags & (LocalSymbol | CallJoinPoint | UnwovenCopy))
      continue;
    for (const std::size_t other : std::ranges::equal_range(weak, symbolAt(index), {}, symbolAt))
      if (!rival.is(Overridable) || index < other)
        lost.push(other);
  }
  std::ranges::sort(lost);
  lost.erase(std::ranges::unique(lost).begin(), lost.end());
  return lost;
}

} // namespace weft
