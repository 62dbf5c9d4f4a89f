// `weft sweep`: runs a command once to list the calls that can fail, and again for each to fail it.
#include "common/pointcut/AspectOptions.h"
#include "common/pointcut/Pointcut.h"
#include "tools/cli/Output.h"
#include "tools/cli/Text.h"
#include "tools/weft/Commands.h"
#include "tools/weft/Terms.h"
#include "tools/weft/sweep/Findings.h"
#include "tools/weft/sweep/Runs.h"
#include "tools/weft/sweep/Workers.h"

#include <fmt/format.h>

#include <sched.h>

namespace weft {
namespace {

using namespace sweep;
using bisect::Seconds;
namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::int64_t usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

struct Arguments {
  Words fail, under, command;
  std::string with, timeout;
  std::string each = "path", format = "text";
  std::int64_t jobs = usableCores();
  bool persist = false;
};

// As options of an aspect: each term, after a comma and `key`.
std::string termsOf(const Words &pointcuts, std::string_view option, std::string_view key) {
  const std::string text = fmt::format("{}", fmt::join(pointcuts, ","));
  Array<AspectOption> terms;
  if (Message error; !Pointcut().parse(text, {}, error) || !splitOptions(text, terms, error))
    throw cli::Failure(fmt::format("{}: {}", option, error.text()));
  std::string options;
  for (const AspectOption &term : terms)
    options += fmt::format(",{}{}", key, withAbsoluteFile(term.value));
  if (options.empty() && !pointcuts.empty())
    throw cli::Failure(fmt::format("{} needs a pointcut, such as malloc", option));
  return options;
}

void checkWith(const std::string &text) {
  Array<AspectOption> options;
  if (Message error; !splitOptions(text, options, error))
    throw cli::Failure(fmt::format("--with: {}", error.text()));
  for (const AspectOption &option : options)
    if (option.key != "return" && option.key != "throw" && option.key != "errno" &&
        option.key != "delay")
      throw cli::Failure(
          "--with takes return=, throw=, errno= and delay=, as in return=-1,errno=EIO");
}

// Every run reads the sweep's standard input if that is a file, and else nothing.
std::string shellCommand(const Words &words) {
  if (words.empty())
    throw cli::Failure("give the command to run, as in: weft sweep --fail malloc ./tests");
  Words quoted;
  std::ranges::transform(words, std::back_inserter(quoted), cli::shellWord);
  std::error_code error;
  if (const fs::path input = fs::canonical("/dev/stdin", error); fs::is_regular_file(input, error))
    quoted.push_back("<" + cli::shellWord(bisect::shortPath(input)));
  return fmt::format("{}", fmt::join(quoted, " "));
}

// Whatever the variable asks for already is kept.
std::string withInherited(const std::string &aspect) {
  const char *const inherited = std::getenv("WEFT");
  return inherited && *inherited ? fmt::format("{};{}", inherited, aspect) : aspect;
}

class Sweep {
public:
  explicit Sweep(const Arguments &arguments)
      : arguments_(arguments), fail_(termsOf(arguments.fail, "--fail", "")),
        under_(termsOf(arguments.under, "--under", "under=")),
        command_(shellCommand(arguments.command)),
        timeout_(bisect::parseTimeout(arguments.timeout)) {
    if (arguments.jobs < 1)
      throw cli::Failure("--jobs takes a number from 1 up");
    checkWith(arguments.with);
  }

  int run() {
    Findings findings;
    const bisect::Outcome first = survey(findings.survey);
    Words settings;
    for (const Point &point : findings.survey.points) {
      settings.push_back(withInherited(
          fmt::format("inject:{},{}{},nth={}{}{}", point.term, point.failure, under_, point.number,
                      findings.survey.hasSeveralProcesses ? ",path=" + point.path : "",
                      arguments_.persist ? ",every=1" : "")));
      // Always in quotes, so that options can be added.
      const std::string word = cli::shellWord(settings.back());
      findings.commands.push_back(
          fmt::format("WEFT={0}{1}{0} {2}", word.starts_with('\'') ? "" : "'", word, command_));
    }
    findings.endings = runAll(command_, settings,
                              timeout_.value_or(Seconds(5) + 10 * first.duration), arguments_.jobs);
    dropMissedPoints(findings);
    if (findings.endings.empty())
      throw cli::Failure("no run made the call that was to fail; the command must make the same "
                         "calls each time");
    cli::Output output;
    output << (arguments_.format == "json" ? asJson(findings) : asText(findings));
    output.finish();
    return std::ranges::any_of(findings.endings, &Ending::isDefect) ? 1 : 0;
  }

private:
  bisect::Outcome survey(Survey &found) const {
    bisect::Guardian guardian([] {});
    bisect::Shell shell(guardian);
    const std::string aspect =
        fmt::format("fault-points:each={}{}{}{}", arguments_.each, fail_, under_,
                    arguments_.with.empty() ? "" : ",with=" + withQuotes(arguments_.with));
    const auto [outcome, list] = runOnce(shell, command_, withInherited(aspect), timeout_);
    checkPassed(outcome);
    found = readSurvey(list, arguments_.each == "path");
    const std::string warnings = warningsIn(outcome.output);
    if (found.points.empty())
      throw cli::Failure("the command reached no point to fail: " + whyNoPoints(found, warnings));
    if (!warnings.empty())
      bisect::say("weft: " + warnings);
    return outcome;
  }

  static void checkPassed(const bisect::Outcome &outcome) {
    const Ending ending = judge(outcome);
    if (ending.result == Result::Passed)
      return;
    const std::string complaint = ending.result == Result::Failed ? outcome.complaint() : "";
    throw cli::Failure(cli::terminalText(
        fmt::format("the command must pass with no fault, but it {} ({}){}{}", ending.name(),
                    ending.detail.data(), complaint.empty() ? "" : ": ", complaint)));
  }

  // Such as those about a term that matched nothing.
  static std::string warningsIn(const std::string &output) {
    constexpr std::string_view Start = "weft: ";
    std::set<std::string> lines;
    for (std::size_t at = output.find(Start); at != output.npos; at = output.find(Start, at)) {
      at += Start.size();
      lines.insert(cli::terminalText(output.substr(at, output.find('\n', at) - at)));
    }
    return fmt::format("{}", fmt::join(lines, "; "));
  }

  std::string whyNoPoints(const Survey &survey, const std::string &warnings) const {
    if (!survey.infallible.empty())
      return fmt::format(
          "no way is known to fail {}; give one, as in --with throw=std::runtime_error",
          cli::terminalText(*survey.infallible.begin()));
    if (!warnings.empty())
      return warnings;
    return fmt::format("woven code made no call to {0}{1}; for a library's function, build with "
                       "weft-cc or weft-c++ and --weft-calls={0}",
                       fmt::join(arguments_.fail, ","), under_.empty() ? "" : " inside --under");
  }

  const Arguments &arguments_;
  const std::string fail_, under_, command_;
  const std::optional<Seconds> timeout_;
};

} // namespace

cli::Command sweepCommand() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "sweep",
      .summary = "Fails each allocation or other call in turn, and shows how the command ends.",
      .examples = "  weft sweep --fail group:alloc ./tests\n"
                  "  weft sweep --fail group:io --under Document::save ./editor notes.txt\n",
      .options = {{.names = "--fail POINTCUT",
                   .value = &arguments->fail,
                   .help = "The functions to fail; build with --weft-calls for a library's",
                   .required = true},
                  {"--under POINTCUT", &arguments->under, "Only the calls made inside these"},
                  {"--each",
                   &arguments->each,
                   "One run for each call path, or for each call",
                   {"path", "call"}},
                  {"--persist", &arguments->persist,
                   "Once a call has failed, fail the later calls to that function too"},
                  {"--with OPTIONS", &arguments->with,
                   "How to fail, as inject takes it (default: each function in its own way)"},
                  {"--timeout SECONDS", &arguments->timeout,
                   "After this a run has hung (default: 5, plus 10 times the first run)"},
                  {"-j,--jobs N", &arguments->jobs, "Runs at a time (default: one for each core)"},
                  {"--format", &arguments->format, "How to print the result", {"text", "json"}}},
      .run =
          [arguments] {
            try {
              return Sweep(*arguments).run();
            } catch (const bisect::Interrupted &interruption) {
              return 128 + interruption.signal;
            }
          },
      .rest = &arguments->command};
}

} // namespace weft
