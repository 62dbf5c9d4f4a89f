// `weft profile`: exact calls and CPU time, of a program that it runs or of a running process.
#include "common/pointcut/AspectOptions.h"
#include "common/profile/Print.h"
#include "tools/cli/Duration.h"
#include "tools/cli/Output.h"
#include "tools/cli/Text.h"
#include "tools/weft/Commands.h"
#include "tools/weft/ControlRequest.h"
#include "tools/weft/Foreground.h"
#include "tools/weft/ProfileCollector.h"
#include "tools/weft/ProfileNames.h"

#include <fmt/format.h>

#include <csignal>
#include <future>
#include <optional>
#include <unistd.h>

namespace weft {
namespace {

using Clock = std::chrono::steady_clock;
using Words = std::vector<std::string>;

constexpr std::int64_t NotGiven = INT64_MIN;

struct Settings {
  Words pointcut, under, command;
  std::string duration, format, output;
  std::int64_t process = NotGiven, top = NotGiven;
  bool fromLog = false;
};

void checkPointcut(const std::string &text, std::string_view flag) {
  if (Message error; !Pointcut().parse(text, {}, error))
    throw cli::Failure(fmt::format("{}: {}", flag, error.text()));
}

std::string aspectOptions(const Settings &settings, const ProfileCollector &collector) {
  Words options = settings.pointcut;
  for (const std::string &text : settings.pointcut)
    checkPointcut(text, "--pointcut");
  for (const std::string &text : settings.under) {
    checkPointcut(text, "--under");
    Array<AspectOption> terms;
    Message ignored;
    splitOptions(text, terms, ignored);
    for (const AspectOption &term : terms)
      options.push_back(fmt::format("under={}", term.value));
  }
  options.push_back(fmt::format("collector={}", collector.number()));
  return optionsToSend(options);
}

class Printer {
public:
  // A file that cannot be written is refused before the program runs.
  explicit Printer(const Settings &settings) : settings_(settings) {
    if (!settings.output.empty() || settings.fromLog)
      file_.emplace(settings.output);
  }

  // False if there is no profile among the logs.
  bool print(const std::vector<ProfileLog> &logs, pid_t liveProcess = 0) {
    ProfileNames names(liveProcess);
    profile::Table table(names.namer());
    for (const ProfileLog &log : logs)
      if (!log.empty() && !table.add(log))
        throw cli::Failure("the program uses another version of Weft; use that version's `weft`");
    if (table.totals().processes == 0)
      return false;
    const std::vector<const char *> problems = names.problems();
    Array<char> text;
    profile::print(table, {settings_.format == "json", maxRows(), problems}, text);
    if (file_) {
      *file_ << std::string_view(text.data(), text.size());
      file_->finish();
    } else {
      std::fwrite(text.data(), 1, text.size(), stderr);
    }
    return true;
  }

private:
  std::size_t maxRows() const {
    if (settings_.top != NotGiven)
      return settings_.top;
    return (file_ ? file_->isTerminal() : isatty(STDERR_FILENO)) ? profile::RowsOnTerminal : 0;
  }

  const Settings &settings_;
  std::optional<cli::Output> file_;
};

sigset_t blockSignals(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers)
    sigaddset(&set, number);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return set;
}

int profileProcess(const Settings &settings, Clock::duration duration) {
  const pid_t process = asProcessId(settings.process);
  Printer printer(settings);
  ProfileCollector collector(process);
  const std::string options = aspectOptions(settings, collector);
  const sigset_t ending = blockSignals({SIGINT, SIGTERM, SIGHUP});
  askProcess(process, control::Verb::Profile, options);
  if (settings.duration.empty() && isatty(STDERR_FILENO))
    fmt::print(stderr, "weft: profiling process {}; press Ctrl-C to see the result\n", process);

  constexpr std::chrono::nanoseconds LongestWait = std::chrono::milliseconds(50);
  const Clock::time_point end = Clock::now() + duration;
  for (Clock::time_point now; (now = Clock::now()) < end && !processHasEnded(process);)
    if (const timespec wait{0, std::min(LongestWait, end - now).count()};
        sigtimedwait(&ending, nullptr, &wait) > 0)
      break;
  const std::vector<ProfileLog> logs = collector.finish();
  pthread_sigmask(SIG_UNBLOCK, &ending, nullptr);
  return printer.print(logs, process) ? 0 : 2;
}

int profileProgram(const Settings &settings, Clock::duration duration) {
  Printer printer(settings);
  ProfileCollector collector;
  const char *const inherited = std::getenv("WEFT");
  setenv("WEFT",
         fmt::format("{}{}profile:{}", inherited ? inherited : "",
                     inherited && *inherited ? ";" : "", aspectOptions(settings, collector))
             .c_str(),
         1);

  const auto print = [&] { return printer.print(collector.finish()); };
  std::promise<void> programEnded;
  std::future<bool> printedEarly;
  std::thread timer;
  if (!settings.duration.empty()) {
    // runInForeground passes SIGTERM on. Before and after that, it must not end this process.
    std::signal(SIGTERM, [](int /*number*/) {});
    timer = threadWithoutSignals([&, ended = programEnded.get_future()] {
      if (ended.wait_for(duration) == std::future_status::ready)
        return;
      std::packaged_task<bool()> task(print);
      printedEarly = task.get_future();
      task();
      do
        kill(getpid(), SIGTERM);
      while (ended.wait_for(std::chrono::seconds(5)) != std::future_status::ready);
    });
  }
  std::packaged_task<int()> program([&] { return runInForeground(settings.command); });
  program();
  programEnded.set_value();
  if (timer.joinable())
    timer.join();

  const int status = program.get_future().get();
  const bool wasEndedEarly = printedEarly.valid();
  if (wasEndedEarly ? printedEarly.get() : print())
    return wasEndedEarly ? 0 : endLike(status);
  fmt::print(stderr,
             "weft: {} gave no profile, nor did anything that it ran; {}build it with weft-cc or "
             "weft-c++\n",
             cli::terminalText(settings.command.front()),
             wasEndedEarly ? "give it time to start with a longer --for, or " : "");
  return status == 0 || wasEndedEarly ? 2 : endLike(status);
}

int printLogFromInput(const Settings &settings) {
  ProfileLog log;
  std::uint8_t piece[1 << 16];
  for (ssize_t size; (size = read(STDIN_FILENO, piece, sizeof piece)) > 0;)
    log.insert(log.end(), piece, piece + size);
  if (!Printer(settings).print({std::move(log)}))
    throw cli::Failure(
        "standard input holds no profile; only the `profile` aspect uses --from-log");
  return 0;
}

int takeProfile(const Settings &settings) {
  if (settings.top < 0 && settings.top != NotGiven)
    throw cli::Failure("--top needs a number of rows, or 0 for all");
  if (settings.fromLog)
    return printLogFromInput(settings);
  if (settings.command.empty() == (settings.process == NotGiven))
    throw cli::Failure("give either a program to run, or --pid; see 'weft profile --help'");
  const Clock::duration duration =
      settings.duration.empty()
          ? Clock::duration(std::chrono::years(100))
          : std::chrono::nanoseconds(cli::parseDuration("--for", settings.duration));
  if (duration.count() == 0)
    throw cli::Failure("--for needs a time of more than zero, such as 10s");
  return settings.command.empty() ? profileProcess(settings, duration)
                                  : profileProgram(settings, duration);
}

} // namespace

cli::Command profileCommand() {
  const auto settings = std::make_shared<Settings>();
  return {
      .name = "profile",
      .summary = "Show each function's exact calls and CPU time; exits as the program did",
      .examples = "  weft profile ./shop\n"
                  "  weft profile -p namespace:shop --format=json -o shop.json ./shop\n"
                  "  weft profile --for 10s --pid 4711     a process that has WEFT=control",
      .options = {{"--pid PID", &settings->process, "Profile this process, until --for or Ctrl-C"},
                  {"--for TIME", &settings->duration,
                   "Print the profile after this long, and end a program that weft started"},
                  {"-p,--pointcut", &settings->pointcut,
                   "Count only these functions, and charge time to them (default: all)"},
                  {"--under", &settings->under, "Only these functions and what they call"},
                  {"--format", &settings->format, "text by default", {"text", "json"}},
                  {"-o,--output FILE", &settings->output,
                   "Write there, or with - to standard output (default: standard error)"},
                  {"--top N", &settings->top, "Rows of text: 20 on a terminal, and 0 for all"},
                  {"--from-log", &settings->fromLog,
                   "For the `profile` aspect: print the log that is on standard input"}},
      .run = [settings] { return takeProfile(*settings); },
      .rest = &settings->command};
}

} // namespace weft
