// The `inject` aspect: makes chosen calls fail or stall.
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/Output.h"
#include "runtime/aspects/inject/CallPath.h"
#include "runtime/aspects/inject/CxxLibrary.h"
#include "runtime/aspects/inject/ResultObject.h"
#include "runtime/capture/Description.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Names.h"
#include "runtime/platform/Signals.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Fork.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

#include <cerrno>
#include <cinttypes>
#include <cstdlib>

namespace weft {
namespace {

constexpr const char *Keys[] = {"return", "throw", "errno", "delay", "nth", "every",
                                "chance", "seed",  "under", "path",  "to",  nullptr};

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
  // With `path=`, a process has faults only if its call `nth` came that way.
  std::optional<std::uint64_t> path;
  std::atomic<bool> isOnPath = false;
  Output output;
  bool writesToFile = false;
  std::uint64_t delayNs = 0;
  std::optional<int> errorNumber;
  const ResultText *result = nullptr;
  std::optional<StandardException> exception;
  std::atomic<std::uint64_t> calls = 0;
  std::atomic<std::uint64_t> faults = 0;
  Injector *older = nullptr;
  // A forked child numbers its calls on from its parent's, and reports only its own.
  std::uint64_t inheritedCalls = 0;
};

constinit Injector *newest;

bool canThrow(const Site &site, weft_error *error) {
  if (adviceMayThrow(site))
    return true;
  return weft_fail(error, "%s; leave it out of the pointcut, or use return=",
                   site.flags & NoThrow ? "its callers expect no exception"
                                        : "it is woven light, so it cannot be made to throw");
}

weft_verdict vet(const weft_function *function, void *data, weft_error *error) {
  Injector &injector = *static_cast<Injector *>(data);
  const Site &site = siteOf(function);
  // The coroutine itself is another site.
  if (injector.exception && (site.flags & Resumption))
    return WEFT_PASS_OVER;
  const bool fits = injector.exception
                        ? canThrow(site, error) && injector.exception->prepare(error)
                        : !injector.result || checkResult(*injector.result, site, error);
  return fits ? WEFT_ACCEPT : WEFT_REFUSE;
}

void supplyResult(weft_call *call, const Injector &injector) {
  const Site &site = *frameOf(call).site;
  if (describe(site).result.size == 0)
    return weft_skip(call);
  constructResult(*injector.result, site, weft_call_begin_result(call, nullptr, nullptr));
  weft_call_end_result(call);
}

void tell(Injector &injector, const Message &message) {
  if (!injector.writesToFile)
    return report(message);
  const RuntimeScope scope;
  Array<char> line;
  for (const std::string_view part : {"weft: ", message.text(), "\n"})
    line.append(part);
  injector.output.write(line.span());
}

// A shell or a parent process may hide how this one ended.
void tellOfCrash(int signal) {
  for (Injector *injector = newest; injector; injector = injector->older)
    if (injector->writesToFile)
      tell(*injector, Message().add("inject: a process died of signal %d after a fault", signal));
}

bool takesPath(Injector &injector, const Frame &frame, std::uint64_t number) {
  if (injector.path && number == injector.schedule.nth) {
    const RuntimeScope scope;
    injector.isOnPath = CallPath(frame).hash() == *injector.path;
  }
  return !injector.path || injector.isOnPath;
}

// Before the fault, which the program may not survive.
void announce(Injector &injector, const Site &site, std::uint64_t call) {
  Message message;
  message.add("inject: call %" PRIu64 ", to %s,%s", call, site.facts().name,
              injector.effect.text());
  weft_mark(message.text());
  if (injector.schedule.picksOne() || injector.writesToFile)
    tell(injector, message);
}

void maybeInject(weft_call *call, void *data) {
  Injector &injector = *static_cast<Injector *>(data);
  const std::uint64_t number = ++injector.calls;
  if (!injector.schedule.picks(number) || !takesPath(injector, frameOf(call), number))
    return;
  if (++injector.faults == 1 && injector.writesToFile) {
    const RuntimeScope scope;
    platform::beforeCrash(tellOfCrash);
  }
  announce(injector, *frameOf(call).site, number);
  if (injector.delayNs != 0)
    platform::sleepNs(injector.delayNs);
  if (injector.result)
    supplyResult(call, injector);
  if (injector.errorNumber)
    errno = *injector.errorNumber;
  if (injector.exception)
    injector.exception->throwOne(injector.errorNumber.value_or(EIO));
}

void restartCounts() {
  for (Injector *injector = newest; injector; injector = injector->older) {
    injector->inheritedCalls = injector->calls;
    injector->faults = 0;
  }
}

void reportCounts(void *data) {
  Injector &injector = *static_cast<Injector *>(data);
  const std::uint64_t faults = injector.faults;
  const std::uint64_t calls = injector.calls - injector.inheritedCalls;
  Message message;
  message.add("inject: %" PRIu64 " %s injected in %" PRIu64 " %s to %s", faults,
              faults == 1 ? "fault" : "faults", calls, calls == 1 ? "call" : "calls",
              injector.pointcut);
  tell(injector, message);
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

bool readPath(const weft_option *option, Injector &injector, weft_error *error) {
  if (option && injector.schedule.nth == 0)
    return weft_fail(error, "path= needs nth=; `weft sweep` gives both");
  return !option || weft_option_count(option, &injector.path.emplace(), error);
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
  const weft_option *const thrown = weft_aspect_option(aspect, "throw");
  if (result && thrown)
    return weft_fail(error, "a call cannot both return and throw; drop return= or throw=");
  if (delay)
    injector.effect.add(" waits %s%s", delay->value, result || thrown ? " and" : "");
  if (thrown) {
    injector.effect.add(" throws ").addText(thrown->value);
    return injector.exception.emplace().choose(thrown->value, error);
  }
  if (result) {
    injector.effect.add(" returns ").addText(result->quoted);
    return (injector.result = ResultText::parse(result->quoted, error)) != nullptr;
  }
  if (injector.errorNumber)
    return weft_fail(error, "errno= needs return= too, as in return=-1");
  return delay || weft_fail(error, "say what to inject, with return=, throw= or delay=");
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
  if (!readFault(aspect, *injector, error) || !readSchedule(aspect, injector->schedule, error) ||
      !readPath(weft_aspect_option(aspect, "path"), *injector, error) ||
      !injector->output.open(*aspect, error))
    return false;
  injector->writesToFile = weft_aspect_option(aspect, "to") != nullptr;

  const unsigned flags = WEFT_REPORT_UNMATCHED | WEFT_REENTRANT |
                         (injector->result ? unsigned{WEFT_NEEDS_VALUES} : 0U) |
                         (injector->path ? unsigned{WEFT_NEEDS_CALLER} : 0U);
  const weft_advice_spec spec{.pointcut = aspect->pointcut,
                              .before = maybeInject,
                              .data = injector,
                              .flags = flags,
                              .under = weft_aspect_pointcut(aspect, "under"),
                              .vet = vet};
  if (!weft_attach(&spec, error) || !deepenMain(error))
    return false;
  injector->older = std::exchange(newest, injector);
  if (!injector->older)
    afterEveryFork(restartCounts);
  aspect->shutdown = reportCounts;
  aspect->data = injector;
  return true;
}

} // namespace weft
