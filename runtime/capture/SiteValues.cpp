#include "runtime/capture/SiteValues.h"

#include "runtime/capture/ProcessMemory.h"
#include "runtime/support/ByFunction.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

// These own what sites point to, since a site's state goes with its library. A blank is kept under
// its binary's first id.
constinit ByFunction<const SiteValues> blanks, filled;

[[gnu::cold, gnu::noinline]] const SiteValues &fillIn(const Site &site, const SiteValues &blank) {
  const RuntimeScope scope;
  auto *const values = create<SiteValues>(blank.constants, /*isBlank=*/false);
  const SiteValues *current = &blank;
  if (values && values->plan.compile(site.facts().signature)) {
    values->entry.compile(values->plan, Moment::Entry);
    values->result.compile(values->plan, Moment::Return);
    if (stateOf(site).values.compare_exchange_strong(current, values)) {
      filled.add(stateOf(site).id, values);
      return *values;
    }
  }
  destroy(values);
  return *current;
}

} // namespace

const SiteValues *blankValuesOf(const Binary &binary) {
  if (const SiteValues *const known = blanks.find(binary.firstId))
    return known;
  const char *const literal = binary.sites.front().facts().symbol;
  return blanks.add(binary.firstId, create<SiteValues>(platform::constantsOfBinaryAt(literal)));
}

void forgetValues(const Binary &binary) {
  blanks.destroyItems(binary.firstId, 1);
  filled.destroyItems(binary.firstId, binary.sites.size());
}

const SiteValues &valuesOf(const Site &site) {
  const SiteValues &known = knownValuesOf(site);
  return known.isBlank ? fillIn(site, known) : known;
}

} // namespace weft
