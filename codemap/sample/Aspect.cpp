// The `sample` aspect: a sampling profiler that sees inlined functions. It uses only the public API.
//
//   WEFT='sample:rate=500,to=run.folded' ./program
#include "codemap/sample/Output.h"
#include "codemap/sample/Profile.h"

#include <ctime>
#include <utility>

#include <unistd.h>

namespace weft::sample {
namespace {

constexpr std::uint64_t DefaultRate = 1000;
constexpr std::uint64_t MaxRate = 100'000;
constexpr std::size_t RowsOnStderr = 20;
constexpr std::uint64_t Millisecond = 1'000'000;

struct Sampler {
  const char *program = nullptr;
  std::uint64_t period = 0; // nanoseconds
  bool isFolded = false;
  std::size_t maxRows = 0;
  weft_code_filter *filter = nullptr;
  Output output;
  std::uint64_t cpuAtStart = 0; // milliseconds
  pid_t process = getpid();
};

// Never destroyed: the report is made after every destructor.
Sampler *sampler;

std::uint64_t cpuMilliseconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / Millisecond;
}

bool readOptions(const weft_aspect &aspect, weft_error *error) {
  const char *const keys[] = {"rate", "to", "format", nullptr};
  std::uint64_t rate = DefaultRate;
  if (!weft_aspect_allow(&aspect, keys, error) ||
      !weft_option_count(weft_aspect_option(&aspect, "rate"), &rate, error))
    return false;
  if (rate == 0 || rate > MaxRate)
    return weft_fail(error, "rate= is in samples a second, from 1 to %d", int{MaxRate});
  sampler->period = 1000 * Millisecond / rate;

  const weft_option *to = weft_aspect_option(&aspect, "to");
  const weft_option *format = weft_aspect_option(&aspect, "format");
  const std::string_view implied =
      to && std::string_view(to->value).ends_with(".folded") ? "folded" : "report";
  const std::string_view chosen = format ? format->value : implied;
  if (format && chosen != "folded" && chosen != "report")
    return weft_fail(error, "format= is report or folded, not '%s'", format->value);
  sampler->isFolded = chosen == "folded";
  sampler->maxRows = to ? SIZE_MAX : RowsOnStderr;

  // This also loads the code map, which may be out of reach by the time of the exit.
  const char *const pointcut = *aspect.pointcut ? aspect.pointcut : "all";
  sampler->filter = weft_code_filter_new(pointcut, error);
  if (!sampler->filter)
    return false;
  if (std::string_view(pointcut) == "all")
    weft_code_filter_free(std::exchange(sampler->filter, nullptr));
  return !to || sampler->output.choose(to->value, error);
}

void explainGaps(const Profile &profile, std::uint64_t sampled, std::uint64_t used) {
  for (const std::string &problem : profile.problems())
    warn(problem);
  if (profile.programLacksLines())
    warn("the program has no debug information; compile with -g to see inlined functions");
  if (sampler->filter && profile.periods() != 0 && !profile.hasMatch())
    warn("no sample fell in or under a function that the pointcut selects");
  if (used > 2 * sampled + 100)
    warn("only " + std::to_string(sampled) + " of " + std::to_string(used) + " ms of CPU time " +
         "were sampled; some threads were found late or not at all");
}

void finish(void *) {
  // A child's CPU clock starts at zero.
  const bool isChild = getpid() != sampler->process;
  const std::uint64_t used = cpuMilliseconds() - (isChild ? 0 : sampler->cpuAtStart);
  Profile profile(sampler->filter);
  const std::uint64_t count =
      finishSampling([&](Stack stack, std::uint64_t periods) { profile.add(stack, periods); });
  if (isChild && profile.periods() == 0)
    return;
  const std::uint64_t sampled = profile.periods() * sampler->period / Millisecond;
  const std::string heading = printable(sampler->program) + " (pid " + std::to_string(getpid()) +
                              "): " + std::to_string(sampled) + " ms of CPU time in " +
                              std::to_string(count) + " samples\n";
  sampler->output.write(sampler->isFolded
                            ? profile.folded()
                            : heading + profile.report(sampler->period, sampler->maxRows));
  explainGaps(profile, sampled, used);
}

bool start(weft_aspect &aspect, weft_error *error) {
  if (sampler)
    return weft_fail(error, "it is named twice; a process has one sampler");
  sampler = new Sampler{.program = aspect.program};
  if (!readOptions(aspect, error))
    return false;
  sampler->cpuAtStart = cpuMilliseconds();
  aspect.shutdown = finish;
  return startSampling(sampler->period, sampler->isFolded || sampler->filter, error);
}

} // namespace
} // namespace weft::sample

bool weft_aspect_init(weft_aspect *aspect, weft_error *error) {
  return weft::sample::start(*aspect, error);
}
