#include "runtime/capture/ThrownTypes.h"

#include "common/pointcut/Syntax.h"
#include "runtime/capture/Demangle.h"
#include "runtime/core/Binaries.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

constexpr ThrownType Foreign{"<foreign exception>", "<foreign exception>\n"};
constexpr ThrownType Unnamed{"<exception>", "<exception>\n"};

struct KnownType {
  const KnownType *next;
  // After dlclose, another type may have the same address.
  const abi::TypeInfo *address;
  const char *mangled;
  ThrownType names;
};

// Written under the registry's lock, with release.
constinit std::atomic<const KnownType *> buckets[251];

bool takePrefix(std::string_view &text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

// A woven function in that scope tells: an inline namespace is in its symbol and not in its name.
bool isInline(std::string_view mangled, std::string_view outer, std::string_view scope) {
  if (outer.starts_with("std::"))
    return scope.starts_with("__") || scope == "_V2";
  for (const Binary &binary : loadedBinaries())
    for (const Site &site : binary.sites) {
      const FunctionFacts facts = site.facts();
      std::string_view symbol = facts.symbol;
      if (!takePrefix(symbol, "_ZNK") && !takePrefix(symbol, "_ZN"))
        continue;
      if (std::string_view name;
          symbol.starts_with(mangled) && takePrefix(name = facts.name, outer))
        return !takePrefix(name, scope) || !name.starts_with("::");
    }
  return false;
}

bool appendOnce(abi::Thrown part, void *list) {
  auto &text = *static_cast<Array<char> *>(list);
  const std::size_t start = text.size();
  appendDemangledType(part.type->name(), isInline, text);
  const std::string_view added(text.data() + start, text.end());
  for (std::string_view earlier(text.data(), start); !earlier.empty();)
    if (syntax::takeEntry(earlier) == added)
      return !text.resize(start);
  return !text.push('\n');
}

[[gnu::cold]] ThrownType learn(abi::Thrown thrown, std::atomic<const KnownType *> &bucket) {
  const RuntimeScope scope;
  const Lock lock(registryMutex());
  Array<char> text;
  abi::anyPart(thrown, appendOnce, &text);
  std::string_view list(text.data(), text.size());
  const char *const withBases = keepText(list);
  const ThrownType names{keepText(syntax::takeEntry(list)), withBases};
  const char *const mangled = keepText(thrown.type->name());
  if (text.failed() || !names.name || !withBases || !mangled)
    return Unnamed;
  if (const KnownType *const known = create<KnownType>(bucket.load(), thrown.type, mangled, names))
    bucket.store(known, std::memory_order_release);
  return names;
}

} // namespace

ThrownType typeOf(abi::Thrown thrown) {
  if (!thrown.type)
    return Foreign;
  auto &bucket = buckets[reinterpret_cast<std::uintptr_t>(thrown.type) % std::size(buckets)];
  for (const KnownType *known = bucket.load(std::memory_order_acquire); known; known = known->next)
    if (known->address == thrown.type && std::strcmp(known->mangled, thrown.type->name()) == 0)
      return known->names;
  return learn(thrown, bucket);
}

} // namespace weft
