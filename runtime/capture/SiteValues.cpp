#include "runtime/capture/SiteValues.h"

#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

[[gnu::cold, gnu::noinline]] const SiteValues &fillIn(const Site &site, const SiteValues &blank) {
  const RuntimeScope scope;
  auto *const values = create<SiteValues>(blank.constants, /*isBlank=*/false);
  const SiteValues *current = &blank;
  if (values && values->plan.compile(site.facts().signature)) {
    values->entry.compile(values->plan, Moment::Entry);
    values->result.compile(values->plan, Moment::Return);
    if (stateOf(site).values.compare_exchange_strong(current, values))
      return *values;
  }
  destroy(values);
  return *current;
}

} // namespace

const SiteValues &valuesOf(const Site &site) {
  const SiteValues &known = knownValuesOf(site);
  return known.isBlank ? fillIn(site, known) : known;
}

} // namespace weft
