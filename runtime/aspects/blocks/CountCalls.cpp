// Asks a footprint how often the functions that a pointcut selects were called.
#include "common/pointcut/UnmatchedTerms.h"
#include "runtime/advice/Attach.h"
#include "runtime/advice/Selection.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

// A function of a library that is gone has no binary.
Subject subjectOf(const Site &site) {
  const Binary *const binary = findBinary(site);
  return binary ? binary->subjectOf(site) : Subject{site.facts()};
}

// A count of zero must mean that a function was not called, and not that its name is misspelt.
bool checkTerms(const Pointcut &pointcut, const char *text, bool selectsAny, Message &error) {
  if (selectsAny && UnmatchedTerms(pointcut).size() == 0)
    return true;
  const Lock lock(registryMutex());
  for (const Binary &binary : loadedBinaries())
    for (const Site &site : binary.sites)
      selectsAny |=
          !(site.flags & UnwovenCopy) && pointcut.matchesAndTracks(binary.subjectOf(site));
  describeFirstUnmatched(pointcut, error);
  return error.empty() &&
         (selectsAny ||
          error.fail("'%s' selects no woven function; `weft sites` lists them", text));
}

} // namespace
} // namespace weft

using namespace weft;

bool weft_count_calls(const weft_reached *functions, size_t count, const char *text,
                      uint64_t *calls, weft_error *error) {
  wakeAdvice();
  const RuntimeScope scope;
  Pointcut pointcut;
  Message message;
  if (!pointcut.parse(text ? text : "", {}, message))
    return failWith(error, message);
  *calls = 0;
  for (const weft_reached &reached : std::span(functions, count))
    if (pointcut.matchesAndTracks(subjectOf(siteOf(reached.function))))
      *calls += reached.calls;
  return checkTerms(pointcut, text ? text : "", *calls != 0, message) || failWith(error, message);
}
