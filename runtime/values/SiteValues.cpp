#include "runtime/values/SiteValues.h"

#include "runtime/support/Allocator.h"

namespace weft {

bool prepareValues(const Site &site, const BinaryConstants &constants) {
  SiteState &state = stateOf(site);
  if (state.values)
    return true;
  auto *const values = create<SiteValues>();
  if (!values || !values->plan.compile(site.facts().signature)) {
    destroy(values);
    return false;
  }
  values->constants = constants;
  values->entry.compile(values->plan, Moment::Entry);
  values->result.compile(values->plan, Moment::Return);
  state.values = values;
  return true;
}

} // namespace weft
