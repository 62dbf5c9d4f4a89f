// The `inject` aspect: makes chosen calls fail or stall.
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/inject/ResultText.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Names.h"
#include "runtime/support/ByFunction.h"
#include "runtime/support/Fork.h"
#include "runtime/support/Report.h"

#include <cerrno>
#include <cinttypes>
#include <cstdlib>

namespace weft {
namespace {

constexpr const char *Keys[] = {"return", "errno", "delay", "nth",  "every",
                                "chance", "seed",  "under", nullptr};

// Which calls get a fault. They are counted from 1, over all threads and functions.
struct Schedule {
  std::uint64_t nth = 0;
  std::uint64_t every = 0;
  double chance = 1;
  std::uint64_t seed = 0;

  bool picksOne() const { return nth != 0 && every == 0; }

  bool picks(std::uint64_t call) const {
    const std::uint64_t first = nth ? nth : every;
    if (call < first || (every ? (call - first) % every != 0 : nth && call != nth))
      return false;
    return static_cast<double>(mix(mix(seed) + call * Golden) >> 11) * 0x1p-53 < chance;
  }

  // From SplitMix64.
  static constexpr std::uint64_t Golden = 0x9e3779b97f4a7c15;
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
};

struct Injector {
  const char *pointcut = nullptr;
  Message effect; // " returns null"
  Schedule schedule;
  std::uint64_t delayNs = 0;
  std::optional<int> errorNumber;
  std::optional<ResultText> result;
  ByFunction<const ResultBytes> results;
  std::atomic<std::uint64_t> calls = 0;
  std::atomic<std::uint64_t> faults = 0;
  Injector *older = nullptr;
  // A forked child numbers its calls on from its parent's, and reports only its own.
  std::uint64_t inheritedCalls = 0;
};

constinit Injector *newest;

weft_verdict prepareResult(const weft_function *function, void *data, weft_error *error) {
  Injector &injector = *static_cast<Injector *>(data);
  const Site &site = siteOf(function);
  if (!injector.result)
    return WEFT_ACCEPT;
  if (site.flags & NoReturn) {
    weft_fail(error, "it never returns; leave it out of the pointcut, or use delay=");
    return WEFT_REFUSE;
  }
  ResultBytes bytes;
  if (!injector.result->encode(describe(site).result, bytes, error))
    return WEFT_REFUSE;
  // A library that is loaded again keeps its ids, and these bytes do not point into it.
  if (injector.results.find(stateOf(site).id))
    return WEFT_ACCEPT;
  if (const auto *const kept = create<ResultBytes>(bytes);
      kept && injector.results.add(stateOf(site).id, kept))
    return WEFT_ACCEPT;
  weft_fail(error, "out of memory");
  return WEFT_REFUSE;
}

void supplyResult(weft_call *call, const Injector &injector) {
  const Site &site = *frameOf(call).site;
  const std::size_t size = describe(site).result.size;
  if (size == 0)
    return weft_skip(call);
  void *const place = weft_call_begin_result(call, nullptr, nullptr);
  std::memset(place, 0, size);
  std::memcpy(place, injector.results.find(stateOf(site).id), std::min(size, sizeof(ResultBytes)));
  weft_call_end_result(call);
}

// Before the fault, which the program may not survive.
void announce(const Injector &injector, const Site &site, std::uint64_t call) {
  Message message;
  message.add("inject: call %" PRIu64 ", to %s,%s", call, site.facts().name,
              injector.effect.text());
  weft_mark(message.text());
  if (injector.schedule.picksOne())
    report(message);
}

void maybeInject(weft_call *call, void *data) {
  Injector &injector = *static_cast<Injector *>(data);
  const std::uint64_t number = ++injector.calls;
  if (!injector.schedule.picks(number))
    return;
  ++injector.faults;
  announce(injector, *frameOf(call).site, number);
  if (injector.delayNs != 0)
    platform::sleepNs(injector.delayNs);
  if (injector.result)
    supplyResult(call, injector);
  if (injector.errorNumber)
    errno = *injector.errorNumber;
}

void restartCounts() {
  for (Injector *injector = newest; injector; injector = injector->older) {
    injector->inheritedCalls = injector->calls;
    injector->faults = 0;
  }
}

void reportCounts(void *data) {
  const Injector &injector = *static_cast<Injector *>(data);
  const std::uint64_t faults = injector.faults;
  const std::uint64_t calls = injector.calls - injector.inheritedCalls;
  Message message;
  message.add("inject: %" PRIu64 " %s injected in %" PRIu64 " %s to %s", faults,
              faults == 1 ? "fault" : "faults", calls, calls == 1 ? "call" : "calls",
              injector.pointcut);
  report(message);
}

bool readOrdinal(const weft_option *option, std::uint64_t &number, weft_error *error) {
  return weft_option_count(option, &number, error) &&
         (!option || number != 0 || weft_fail(error, "%s=0: calls count from 1", option->key));
}

bool readChance(const weft_option *option, double &chance, weft_error *error) {
  if (!option)
    return true;
  char *end = nullptr;
  chance = std::strtod(option->value, &end);
  const bool isNumber = end != option->value;
  if (*end == '%') {
    chance /= 100;
    ++end;
  }
  return (isNumber && !*end && chance >= 0 && chance <= 1) ||
         weft_fail(error, "chance=%s: expected a fraction such as 0.25, or 25%%", option->value);
}

bool readSchedule(const weft_aspect *aspect, Schedule &schedule, weft_error *error) {
  const weft_option *const chance = weft_aspect_option(aspect, "chance");
  const weft_option *const seed = weft_aspect_option(aspect, "seed");
  if (seed && !chance)
    return weft_fail(error, "seed= only matters to chance=; add that, or drop it");
  if (!readOrdinal(weft_aspect_option(aspect, "nth"), schedule.nth, error) ||
      !readOrdinal(weft_aspect_option(aspect, "every"), schedule.every, error) ||
      !readChance(chance, schedule.chance, error) ||
      !weft_option_count(seed, &schedule.seed, error))
    return false;
  if (chance && !seed) {
    schedule.seed = Schedule::mix(platform::unixNs()) % 1'000'000'000;
    // Not at exit, which a fault may keep the program from reaching.
    report(Message().add("inject: add seed=%" PRIu64 " to repeat this run", schedule.seed));
  }
  return true;
}

bool readErrorNumber(const weft_option *option, std::optional<int> &number, weft_error *error) {
  if (!option)
    return true;
  std::uint64_t value = platform::errorNumberNamed(option->value);
  constexpr std::uint64_t Highest = 4095;
  if (value == 0 && (!weft_option_count(option, &value, nullptr) || value > Highest))
    return weft_fail(error, "errno=%s: expected a name such as ENOSPC, or its number",
                     option->value);
  number = static_cast<int>(value);
  return true;
}

bool readFault(const weft_aspect *aspect, Injector &injector, weft_error *error) {
  const weft_option *const result = weft_aspect_option(aspect, "return");
  const weft_option *const delay = weft_aspect_option(aspect, "delay");
  if (!readErrorNumber(weft_aspect_option(aspect, "errno"), injector.errorNumber, error) ||
      !weft_option_duration(delay, &injector.delayNs, error))
    return false;
  if (delay)
    injector.effect.add(" waits %s%s", delay->value, result ? " and" : "");
  if (result) {
    injector.effect.add(" returns ").addText(result->quoted);
    injector.result.emplace(*result);
  } else if (injector.errorNumber) {
    return weft_fail(error, "errno= needs return= too, as in return=-1");
  }
  return result || delay || weft_fail(error, "say what to inject, with return= or delay=");
}

} // namespace

bool initInject(weft_aspect *aspect, weft_error *error) {
  if (!weft_aspect_allow(aspect, Keys, error))
    return false;
  if (!*aspect->pointcut)
    return weft_fail(error, "it needs a pointcut, as in inject:write,return=-1,errno=ENOSPC");
  Injector *const injector = create<Injector>(aspect->pointcut);
  if (!injector)
    return weft_fail(error, "out of memory");
  if (!readFault(aspect, *injector, error) || !readSchedule(aspect, injector->schedule, error))
    return false;

  const unsigned flags = WEFT_REPORT_UNMATCHED | WEFT_REENTRANT |
                         (injector->result ? unsigned{WEFT_NEEDS_VALUES} : 0U);
  const weft_advice_spec spec{.pointcut = aspect->pointcut,
                              .before = maybeInject,
                              .data = injector,
                              .flags = flags,
                              .under = weft_aspect_pointcut(aspect, "under"),
                              .vet = prepareResult};
  if (!weft_attach(&spec, error))
    return false;
  injector->older = std::exchange(newest, injector);
  if (!injector->older)
    afterEveryFork(restartCounts);
  aspect->shutdown = reportCounts;
  aspect->data = injector;
  return true;
}

} // namespace weft
