// The `profile` aspect: a table of calls, total time and self time, printed at exit.
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/CallFollower.h"
#include "runtime/aspects/Output.h"
#include "runtime/aspects/profile/ThreadProfile.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/WatchedCalls.h"
#include "runtime/support/Report.h"

#include <cinttypes>

namespace weft {
namespace {

constexpr const char *Keys[] = {"under", "to", nullptr};

// More would push the hottest off the screen.
constexpr std::size_t RowsOnTerminal = 20;

struct Profile {
  Output output;
  ProfileClock clock;
  std::uint64_t startTicks = 0;
  std::uint64_t startNs = 0;
  CallFollower<ThreadProfile, ProfileClock> threads;
  Profile *older = nullptr;
  std::atomic<bool> isPrinted = false;
};

constinit Profile *newest;
// Whose calls the profiles count. A child of vfork shares them with that process.
constinit std::uint32_t countedProcess;

struct Row : FunctionTotals {
  // Only as much is shown as tells it from the other rows.
  bool showsParameters = false;
  bool showsFile = false;
};

auto keyOf(const FunctionTotals &totals) {
  const FunctionName &name = nameOf(totals.function);
  return std::array<std::string_view, 3>{name.name, name.parameters, name.file};
}

// Threads, and the copies of a function in several binaries, share a row.
void merge(std::span<FunctionTotals> totals, Array<Row> &rows) {
  std::ranges::sort(totals, {}, keyOf);
  for (const FunctionTotals &each : totals) {
    if (!rows.empty() && keyOf(rows.back()) == keyOf(each)) {
      rows.back().calls += each.calls;
      rows.back().total += each.total;
      rows.back().self += each.self;
      continue;
    }
    Row row{each};
    if (!rows.empty() && keyOf(rows.back())[0] == keyOf(each)[0]) {
      const auto detail =
          keyOf(rows.back())[1] == keyOf(each)[1] ? &Row::showsFile : &Row::showsParameters;
      row.showsParameters = rows.back().showsParameters;
      row.*detail = rows.back().*detail = true;
    }
    rows.push(row);
  }
}

// In integers, since the program's locale would choose the decimal point.
void appendTime(Array<char> &text, std::uint64_t nanoseconds) {
  const char *unit = "us";
  for (const char *larger : {"ms", "s "})
    if (nanoseconds >= 1'000'000) {
      nanoseconds /= 1000;
      unit = larger;
    }
  appendFormatted(text, " %6" PRIu64 ".%03" PRIu64 " %s", nanoseconds / 1000, nanoseconds % 1000,
                  unit);
}

void appendRow(Array<char> &text, const Row &row, double nsPerTick) {
  appendFormatted(text, "%12" PRIu64, row.calls);
  for (const std::uint64_t ticks : {row.total, row.self})
    appendTime(text, static_cast<std::uint64_t>(static_cast<double>(ticks) * nsPerTick));
  const auto [name, parameters, file] = keyOf(row);
  text.append(std::string_view("  "));
  text.append(name);
  if (row.showsParameters)
    text.append(parameters);
  if (row.showsFile && !file.empty())
    text.append(std::string_view(Message().add(" in ").addText(file).text()));
  text.push('\n');
}

void print(void *data) {
  Profile &profile = *static_cast<Profile *>(data);
  const RuntimeScope scope;
  if (profile.isPrinted.exchange(true))
    return;
  Array<FunctionTotals> totals;
  bool isWhole = true;
  profile.threads.forEach([&](ThreadProfile &thread, std::uint32_t id) {
    isWhole &= thread.finish(platform::threadExists(id), totals);
  });
  Array<Row> rows;
  merge(totals.span(), rows);
  std::ranges::sort(rows, [](const Row &left, const Row &right) {
    return left.self != right.self ? left.self > right.self : keyOf(left) < keyOf(right);
  });

  const double nsPerTick =
      static_cast<double>(platform::monotonicNs() - profile.startNs) /
      static_cast<double>(std::max<std::uint64_t>(profile.clock.read() - profile.startTicks, 1));
  Array<char> text;
  text.append(std::string_view(
      Message()
          .add("weft: profile of %s, process %u", programPath(), platform::processId())
          .text()));
  appendFormatted(text, "\n%12s %13s %13s  %s\n", "calls", "total", "self", "function");
  const std::size_t shown =
      profile.output.isTerminal() ? std::min(rows.size(), RowsOnTerminal) : rows.size();
  for (const Row &row : rows.span().first(shown))
    appendRow(text, row, nsPerTick);
  if (shown < rows.size())
    appendFormatted(text, "and %zu more; add to=FILE to get them all\n", rows.size() - shown);
  profile.output.write(text.span());
  if (!isWhole || rows.failed() || text.failed())
    report(Message().add("profile: memory ran out, so calls are missing; narrow the pointcut"));
}

void printAllAtOnce() {
  if (platform::processId() == countedProcess && !thisThread.insideRuntime())
    for (Profile *profile = newest; profile; profile = profile->older)
      print(profile);
}

// A forked worker usually ends with _exit, which shuts no aspect down.
void printAtEveryExit(Profile &profile) {
  profile.older = std::exchange(newest, &profile);
  if (profile.older)
    return;
  const auto countThisProcess = [] { countedProcess = platform::processId(); };
  countThisProcess();
  afterEveryFork(countThisProcess);
  platform::runBeforeExitAtOnce(printAllAtOnce);
}

} // namespace

bool initProfile(weft_aspect *aspect, weft_error *error) {
  Profile *const profile = create<Profile>();
  if (!profile)
    return weft_fail(error, "out of memory");
  profile->clock.isCycleCounter = platform::hasSteadyCycleCounter();
  // The first reading of the system's clock faults its pages in.
  platform::monotonicNs();
  profile->startNs = platform::monotonicNs();
  profile->startTicks = profile->clock.read();
  aspect->shutdown = print;
  aspect->data = profile;
  if (!weft_aspect_allow(aspect, Keys, error) || !profile->output.open(*aspect, error) ||
      !profile->threads.start(*aspect, profile->clock, nullptr, error))
    return false;
  printAtEveryExit(*profile);
  return true;
}

} // namespace weft
