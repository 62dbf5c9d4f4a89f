#include "runtime/advice/Selection.h"

#include "common/abi/Overridden.h"
#include "common/pointcut/UnmatchedTerms.h"
#include "runtime/advice/Target.h"
#include "runtime/capture/Description.h"
#include "runtime/capture/ValueOptions.h"
#include "runtime/core/Arming.h"
#include "runtime/platform/Exports.h"
#include "runtime/platform/Pages.h"

namespace weft {
namespace {

bool needsValues(const weft_advice_spec &spec) {
  return (spec.flags & WEFT_NEEDS_VALUES) || isOnObjects(spec);
}

const char *whyUnfit(const weft_advice_spec &spec, const Site &site) {
  if (needsValues(spec) || (spec.instead && (site.flags & Light)))
    if (const char *const reason = whyNoValues(site))
      return reason;
  if (spec.instead && (site.flags & CannotProceed))
    return "it is variadic or needs its own stack frame, so `instead` advice cannot forward its "
           "call; use `before` advice, which can skip it";
  return nullptr;
}

bool isBeside(const weft_advice_spec &spec, const Site &site) {
  // The coroutine itself is another site, which has the values.
  if (site.flags & Resumption)
    return needsValues(spec) || spec.instead;
  return isOnObjects(spec) && !whyNoValues(site) && !describe(site).receiver();
}

bool hasNamesake(const Site &site, std::span<const Site *const> members) {
  return std::ranges::any_of(members, [&](const Site *member) {
    return std::strcmp(member->facts().name, site.facts().name) == 0;
  });
}

// Once `overloadsAreKnown`, no better overload can come.
weft_verdict vet(const Slot &slot, const Site &site, bool overloadsAreKnown, Message &error) {
  if (isBeside(slot.spec, site))
    return WEFT_PASS_OVER;
  weft_error reason;
  reason.message[0] = '\0';
  const weft_verdict verdict =
      slot.spec.vet ? slot.spec.vet(functionOf(site), slot.spec.data, &reason) : WEFT_ACCEPT;
  if (verdict == WEFT_PASS_OVER)
    return verdict;
  const char *problem = whyUnfit(slot.spec, site);
  if (!problem && verdict == WEFT_PREFER_OVERLOAD && !overloadsAreKnown)
    return verdict;
  if (!problem && verdict != WEFT_ACCEPT)
    problem = reason.message;
  if (problem && (slot.spec.flags & WEFT_PASS_OVER_UNFIT))
    return WEFT_PASS_OVER;
  if (!problem)
    problem = whyNoRoom(site, slot.spec.flags);
  if (problem && error.empty())
    error.add("cannot advise %s%s: %s", site.facts().name, site.facts().parameters, problem);
  return problem ? WEFT_REFUSE : WEFT_ACCEPT;
}

bool matches(const Pointcut &pointcut, const Binary &binary, const Site &site) {
  // The texts are far from the sites and from each other.
  if (constexpr std::ptrdiff_t Ahead = 8; binary.holds(&site + Ahead)) {
    __builtin_prefetch((&site)[Ahead].texts[0].get());
    __builtin_prefetch((&site)[Ahead].texts[1].get());
  }
  // A term that finds only notes has found nothing to advise.
  const Subject subject = binary.subjectOf(site);
  return site.flags & UnwovenCopy ? pointcut.matches(subject) : pointcut.matchesAndTracks(subject);
}

// Few binaries have weak functions, so it looks only once it meets one.
class Overridden {
public:
  explicit Overridden(const Binary &binary) : sites_(binary.sites) {}

  bool holds(const Site &site) {
    if (!(site.flags & Overridable))
      return false;
    if (!std::exchange(hasLooked_, true))
      lost_ =
          findOverridden(sites_.size(), [&](std::size_t index) { return sites_[index].facts(); });
    return std::ranges::binary_search(lost_, static_cast<std::size_t>(&site - sites_.data()));
  }

private:
  std::span<const Site> sites_;
  Array<std::size_t> lost_;
  bool hasLooked_ = false;
};

// Adds all that the pointcut matches to the members, and gets their states ready to be written.
void appendMatches(Slot &slot, const Binary &binary) {
  const std::size_t first = slot.members.size();
  const bool isAll = slot.pointcut.isAll();
  if (const std::size_t count = binary.sites.size(); isAll && slot.members.reserveMore(count))
    platform::expectWrites(static_cast<const void *>(slot.members.end()),
                           static_cast<const void *>(slot.members.end() + count - 1), count);
  // Once `all` has been seen to match a function, there is no need to ask again.
  bool takesRest = false;
  for (const Site &site : binary.sites) {
    if (takesRest || matches(slot.pointcut, binary, site))
      slot.members.push(&site);
    takesRest = takesRest || (isAll && !(site.flags & UnwovenCopy));
  }
  // Linkers keep states in much the same order as sites.
  if (const std::size_t count = slot.members.size() - first) {
    const char *const one = slot.members[first]->state.get();
    const char *const other = slot.members.back()->state.get();
    platform::expectWrites(std::min(one, other), std::max(one, other), count);
  }
}

bool isExported(const char *symbol) { return platform::findExport(symbol) != 0; }

} // namespace

bool selectMembers(Slot &slot, const Binary &binary, Message &error) {
  const std::size_t first = slot.members.size();
  appendMatches(slot, binary);
  if (slot.spec.target)
    narrowToTarget(*slot.spec.target, slot.members, first);
  Array<const Site *> notes, overloads;
  Overridden overridden(binary);
  bool refused = false;
  std::size_t kept = first;
  // Such advice fits any site that has no other, which is worth knowing for 100,000 of them.
  const bool isModest = !slot.spec.vet && !slot.spec.instead && !needsValues(slot.spec);
  for (const Site *site : slot.members.span().subspan(first)) {
    if (stateOf(*site).id == 0)
      stateOf(*site).id = binary.idOf(*site);
    if (site->flags & UnwovenCopy) {
      notes.push(site);
      continue;
    }
    if (overridden.holds(*site))
      continue;
    const weft_verdict verdict =
        isModest && stateOf(*site).plan.get() == 0 ? WEFT_ACCEPT : vet(slot, *site, false, error);
    refused |= verdict == WEFT_REFUSE;
    slot.coverage.hasJoinPoints |= (site->flags & CallJoinPoint) != 0;
    if (verdict == WEFT_ACCEPT)
      slot.members[kept++] = site;
    else if (verdict == WEFT_PREFER_OVERLOAD)
      overloads.push(site);
  }
  slot.members.resize(kept);
  for (const Site *site : overloads)
    refused |=
        !hasNamesake(*site, slot.members.span()) && vet(slot, *site, true, error) == WEFT_REFUSE;
  if (!notes.empty()) {
    slot.coverage.notes.append(notes.span());
    slot.coverage.membersChecked = 0;
  }
  if (slot.extras.selected) {
    notes.append(slot.members.span().subspan(first));
    slot.extras.selected(binary, notes.span());
  }
  if (slot.extras.values)
    refused |= !slot.extras.values->select(binary, slot.members.span().subspan(first), error);
  if (slot.members.failed() || notes.failed() || overloads.failed())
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
    unmatched.describe(index, message, isExported);
    emit(message, argument);
  }
}

void describeFirstUnmatched(const Pointcut &pointcut, Message &message) {
  const auto keepFirst = [](const Message &each, void *first) {
    if (static_cast<Message *>(first)->empty())
      *static_cast<Message *>(first) = each;
  };
  describeUnmatched(pointcut, keepFirst, &message);
}

} // namespace weft
