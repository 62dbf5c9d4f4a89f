#include "runtime/capture/ValueOptions.h"

#include "runtime/capture/Formatters.h"
#include "runtime/capture/ProcessMemory.h"
#include "runtime/capture/SiteValues.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/Report.h"
#include "runtime/support/ThisThread.h"

#include <limits>

namespace weft {
namespace {

// A payload is built on the program's stack, which may be small.
constexpr std::size_t DefaultPayloadBytes = 2048;
constexpr std::uint32_t MaxCharacters = 7000;
constexpr std::uint32_t MaxElements = 7000;

constinit std::atomic<unsigned> otherUsers;

bool readLimit(const weft_aspect &aspect, const char *key, std::uint32_t most, std::uint32_t &limit,
               bool &isRaised, weft_error *error) {
  std::uint64_t given = limit;
  if (!weft_option_count(weft_aspect_option(&aspect, key), &given, error))
    return false;
  if (given > most)
    return weft_fail(error, "%s= can be at most %u", key, most);
  isRaised |= given > limit;
  limit = static_cast<std::uint32_t>(given);
  return true;
}

// Null for the few functions whose arguments no build can describe.
const char *whyNoValues(const Site &site) {
  if (site.flags & Light)
    return "it is woven light; rebuild it without --weft-light, or with --weft-light=all,-NAME";
  if (site.flags & NameOnly)
    return "it was woven without source facts; rebuild it with weft-cc, or add -fplugin=";
  return nullptr;
}

} // namespace

bool ValueOptions::configure(const weft_aspect &aspect, weft_error *error) {
  *this = {};
  bool isRaised = false;
  if (!readLimit(aspect, "max-text", MaxCharacters, limits_.characters, isRaised, error) ||
      !readLimit(aspect, "max-items", MaxElements, limits_.elements, isRaised, error) ||
      !readLimit(aspect, "max-depth", CaptureLimits::MaxDepth, limits_.depth, isRaised, error))
    return false;
  payloadBytes_ = isRaised ? format::MaxPayloadBytes : DefaultPayloadBytes;

  const char *const terms = weft_aspect_pointcut(&aspect, "values");
  const weft_option *const what = weft_aspect_option(&aspect, "what");
  callsWhat_ = what && std::strcmp(what->value, "call") == 0;
  if (what && !callsWhat_ && std::strcmp(what->value, "stored") != 0)
    return weft_fail(error, "what=%s: expected stored or call", what->value);
  if (what && !terms)
    return weft_fail(error, "what= is for exceptions that values= selects; add values=exception:*");
  if (!terms)
    return true;
  if (Message message; !pointcut_.parse(terms, {.base = nullptr}, message))
    return weft_fail(error, "values: %s", message.text());
  const unsigned user = std::strcmp(aspect.name, "trace") == 0 ? 0 : ++otherUsers;
  if (user >= std::numeric_limits<decltype(userBit_)>::digits)
    return weft_fail(error, "at most 7 aspects besides trace can have values=; merge some");
  userBit_ = static_cast<std::uint8_t>(1U << user);
  return true;
}

bool ValueOptions::select(const Binary &binary, std::span<const Site *const> sites,
                          Message &error) {
  if (pointcut_.empty())
    return true;
  const SiteValues *blank = nullptr;
  for (const Site *site : sites) {
    if (!pointcut_.matchesAndTracks(binary.subjectOf(*site)))
      continue;
    if (*site->facts().signature != '\0') {
      SiteState &state = stateOf(*site);
      if (!state.values) {
        if (!blank && !(blank = blankValuesOf(binary)))
          return error.fail("out of memory");
        state.values = blank;
      }
      state.valueUsers.fetch_or(userBit_, std::memory_order_release);
      anyPrepared_ = true;
    } else if (const char *reason = whyNoValues(*site); reason && problem_.empty()) {
      problem_.add("values= cannot show the values of %s: %s", site->facts().name, reason);
    }
  }

  // Libraries come before the program, which may yet have values to give.
  if (problem_.empty() || (!anyPrepared_ && !binary.isProgram))
    return true;
  const bool isNews = !std::exchange(toldOfProblem_, true);
  if (!anyPrepared_)
    return error.empty() && error.fail("%s", problem_.text());
  if (isNews)
    report(problem_);
  return true;
}

void ValueOptions::reportProblem() const {
  if (!problem_.empty() && !toldOfProblem_)
    report(problem_);
}

std::size_t ValueOptions::capture(Frame &frame, Moment moment, std::span<std::uint8_t> out,
                                  std::uint32_t thread) const {
  const SiteValues &values = valuesOf(*frame.site);
  platform::ProcessMemory memory(thread);
  const CaptureContext context{limits_, memory, anyFormatters() ? runFormatter : nullptr,
                               values.constants};
  return captureValues(values.plan, moment, frame.values(), context, out);
}

} // namespace weft
