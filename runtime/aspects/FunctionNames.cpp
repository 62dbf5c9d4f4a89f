#include "runtime/aspects/FunctionNames.h"

#include "runtime/support/RuntimeScope.h"

namespace weft {

constinit ByFunction<const FunctionName> functionNames;

void copyName(const Site &site) {
  const RuntimeScope scope;
  const FunctionFacts facts = site.facts();
  const FunctionName copy{keepText(facts.name), keepText(facts.parameters),
                          facts.is(LocalSymbol) ? keepText(facts.file) : ""};
  if (!copy.name || !copy.parameters || !copy.file)
    return;
  if (auto *const kept = create<FunctionName>(copy))
    functionNames.add(stateOf(site).id, kept);
}

const FunctionName &nameOf(std::uint32_t id) {
  static constexpr FunctionName Unknown{"?", "", ""};
  const FunctionName *const name = functionNames.find(id);
  return name ? *name : Unknown;
}

} // namespace weft
