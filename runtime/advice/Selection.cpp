#include "runtime/advice/Selection.h"

#include "common/pointcut/UnmatchedTerms.h"
#include "runtime/advice/Arming.h"
#include "runtime/values/ValueOptions.h"

namespace weft {
namespace {

const char *whyUnfit(const weft_advice_spec &spec, const Site &site) {
  if ((spec.instead || (spec.flags & WEFT_NEEDS_VALUES)) && (site.flags & Light))
    return "it is woven light, which gives entries and exits only; rebuild it with --weft-light "
           "leaving it out, as in --weft-light=all,-NAME";
  if (spec.instead && (site.flags & CannotProceed))
    return "it is variadic, a coroutine, or needs its own stack frame, so `instead` advice cannot "
           "forward its call; use `before` advice, which can skip it";
  return whyNoRoom(site, spec.flags);
}

weft_verdict vet(const Slot &slot, const Site &site, Message &error) {
  weft_error reason;
  reason.message[0] = '\0';
  const weft_verdict verdict =
      slot.spec.vet ? slot.spec.vet(functionOf(site), slot.spec.data, &reason) : WEFT_ACCEPT;
  if (verdict == WEFT_PASS_OVER)
    return verdict;
  const char *problem = whyUnfit(slot.spec, site);
  if (!problem && verdict == WEFT_REFUSE)
    problem = reason.message;
  if (problem && error.empty())
    error.add("cannot advise %s%s: %s", site.facts().name, site.facts().parameters, problem);
  return problem ? WEFT_REFUSE : WEFT_ACCEPT;
}

} // namespace

bool selectMembers(Slot &slot, const Binary &binary, Message &error) {
  const std::size_t first = slot.members.size();
  Array<const Site *> notes;
  bool refused = false;
  for (const Site &site : binary.sites) {
    if (!slot.pointcut.matchesAndTracks(binary.subjectOf(site)))
      continue;
    if (stateOf(site).id == 0)
      stateOf(site).id = binary.idOf(site);
    if (site.flags & UnwovenCopy) {
      notes.push(&site);
      continue;
    }
    const weft_verdict verdict = vet(slot, site, error);
    refused |= verdict == WEFT_REFUSE;
    if (verdict == WEFT_ACCEPT)
      slot.members.push(&site);
  }
  if (slot.extras.selected) {
    notes.append(slot.members.span().subspan(first));
    slot.extras.selected(binary, notes.span());
  }
  if (slot.extras.values)
    refused |= !slot.extras.values->select(binary, slot.members.span().subspan(first), error);
  if (slot.members.failed() || notes.failed())
    return error.fail("out of memory");
  return !refused;
}

void describeUnmatched(const Pointcut &pointcut, void (*emit)(const Message &, void *),
                       void *argument) {
  UnmatchedTerms unmatched(pointcut);
  if (unmatched.size() == 0)
    return;
  const auto consider = [](const Binary &binary, void *terms) {
    for (const Site &site : binary.sites)
      static_cast<UnmatchedTerms *>(terms)->consider(binary.subjectOf(site));
  };
  for (const Binary &binary : loadedBinaries())
    consider(binary, &unmatched);
  forEachFinishedBinary(consider, &unmatched);
  for (std::size_t index = 0; index < unmatched.size(); ++index) {
    Message message;
    unmatched.describe(index, message);
    emit(message, argument);
  }
}

} // namespace weft
