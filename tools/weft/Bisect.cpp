// `weft bisect`: finds the functions, and the pass, whose optimisation makes a test fail.
#include "tools/weft/Commands.h"
#include "tools/weft/bisect/Coverage.h"
#include "tools/weft/bisect/Leftovers.h"
#include "tools/weft/bisect/Summary.h"

#include <memory>

#include <fmt/core.h>

namespace weft {
namespace {

using namespace bisect;

struct Arguments {
  std::string build, test, timeout, trace;
  std::string format = "text";
  std::string folder = ".weft-bisect";
  std::vector<std::string> trees;
  std::int64_t repeat = 1;
  std::int64_t maxCulprits = 10;
  bool ran = false;
};

TestRules testRules(const Arguments &arguments) {
  if (arguments.repeat < 1 || arguments.maxCulprits < 1)
    throw cli::Failure("--repeat and --max take a number from 1 up");
  return {arguments.test, arguments.repeat, parseTimeout(arguments.timeout)};
}

Paths outputFolders(const Arguments &arguments) {
  Paths folders = buildFoldersOf(arguments.build);
  for (const std::string &tree : arguments.trees) {
    if (!fs::is_directory(tree))
      throw cli::Failure(fmt::format("--tree takes a folder, and {} is not one", tree));
    folders.insert(fs::canonical(tree));
  }
  return folders;
}

class Bisection {
public:
  explicit Bisection(const Arguments &arguments, TestRules rules, Paths folders)
      : arguments_(arguments), workspace_(arguments.folder),
        guardian_([this] { settleLeftovers(workspace_); }), shell_(guardian_),
        project_(arguments.build, std::move(folders), workspace_, shell_),
        trials_(std::move(rules), project_, workspace_, shell_), diagnosis_(project_, trials_) {}

  int run() {
    try {
      search();
      trials_.discardJournal();
    } catch (const Interrupted &interruption) {
      say("Interrupted. The same command resumes the search.");
      restore();
      return 128 + interruption.signal;
    } catch (const BuildFailure &) {
      // The verdicts so far are still good, and the cause is worth more than a second failure.
      restore(/*quietly=*/true);
      throw;
    } catch (...) {
      trials_.discardJournal();
      restore();
      throw;
    }
    const bool restored = restore();
    findings_.tests = trials_.runs;
    const auto summary = arguments_.format == "json" ? jsonSummary : textSummary;
    fmt::print("{}", summary(findings_, project_));
    return restored ? 0 : 2;
  }

private:
  void search() {
    std::set<std::string> ran;
    if (!arguments_.trace.empty())
      ran = symbolsInTraces(arguments_.trace, workspace_, shell_);
    trials_.checkPremise();
    trials_.openJournal(arguments_.build);
    emptyFolder(workspace_ / "culprits");
    if (arguments_.ran)
      ran.merge(symbolsInPassingRun(project_, trials_, workspace_, shell_));

    findings_.end = findCulprits(functionSearch(ran));
    findings_.functionTests = trials_.runs - narrowingRuns_;
    if (findings_.culprits.empty())
      throw cli::Failure("no culprit could be confirmed; the test exits with 125, for 'cannot "
                         "tell', on too many builds");

    Candidates innocent =
        findings_.end == SearchEnd::Complete ? project_.everything() : Candidates();
    for (const Culprit &culprit : findings_.culprits)
      innocent = without(innocent, culprit.functions);
    for (Culprit &culprit : findings_.culprits)
      diagnosis_.findWorkarounds(culprit, innocent);
  }

  FunctionSearch functionSearch(const std::set<std::string> &ran) {
    const auto describe = [this](const Candidates &set) {
      return fmt::format("{} of {} optimised", set.size(),
                         counted(project_.candidates().size(), "function"));
    };
    FunctionSearch search{
        .test = [=, this](const Candidates &set) { return trials_.test({set}, describe(set)); },
        .retest = [=, this](const Candidates &set) { return trials_.retest({set}, describe(set)); },
        .found = [this](const Candidates &set) { return takeCulprit(set); }};
    for (const Candidate &candidate : project_.candidates()) {
      if (ran.contains(candidate.function.symbol))
        search.likely.push_back(search.fileOf.size());
      search.fileOf.push_back(candidate.units.front());
    }
    if (arguments_.ran || !arguments_.trace.empty())
      say(fmt::format("{} of {} ran", search.likely.size(),
                      counted(search.fileOf.size(), "function")));
    return search;
  }

  bool takeCulprit(const Candidates &functions) {
    say("Looking for the pass");
    const std::size_t runsBefore = trials_.runs;
    std::optional<Culprit> culprit = diagnosis_.narrow(
        functions, workspace_ / "culprits" / std::to_string(findings_.culprits.size() + 1));
    if (culprit)
      diagnosis_.tryCures(*culprit);
    narrowingRuns_ += trials_.runs - runsBefore;
    if (!culprit)
      return false;
    findings_.culprits.push_back(*culprit);
    say(fmt::format("Confirmed: {}{}", namesOf(project_, functions),
                    culprit->step.pass.empty() ? "" : ", in " + culprit->step.pass));
    return std::ssize(findings_.culprits) < arguments_.maxCulprits;
  }

  bool restore(bool quietly = false) {
    constexpr const char *Remedy = "Your next build will compile what the search changed.";
    try {
      project_.restore();
      return true;
    } catch (const Interrupted &) {
      say(fmt::format("Interrupted. {}", Remedy));
    } catch (const std::exception &failure) {
      if (!quietly)
        say(fmt::format("weft: {}. {}", failure.what(), Remedy));
    }
    return false;
  }

  const Arguments &arguments_;
  Workspace workspace_;
  Guardian guardian_;
  Shell shell_;
  Project project_;
  Trials trials_;
  Diagnosis diagnosis_;
  Findings findings_;
  std::size_t narrowingRuns_ = 0;
};

} // namespace

cli::Command bisectCommand() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "bisect",
      .summary = "Finds the function and the pass that make an optimised build fail.",
      .examples = "  weft bisect --build 'make CC=weft-cc' --test ./program\n"
                  "  weft bisect --build 'ninja -C build' --test 'build/tests Parser' --repeat 5\n",
      .options = {{.names = "--build",
                   .value = &arguments->build,
                   .help = "A shell command that builds with the wrappers or the plugin",
                   .required = true},
                  {.names = "--test",
                   .value = &arguments->test,
                   .help = "A shell command: status 0 passes, 125 cannot tell, others fail",
                   .required = true},
                  {"--repeat", &arguments->repeat,
                   "Run the test up to this many times on a build; one failure counts"},
                  {"--timeout", &arguments->timeout,
                   "Seconds after which a run fails (default: 10, plus 10 times the first run)"},
                  {"--ran", &arguments->ran,
                   "Trace a passing run, and search the functions that ran first"},
                  {"--trace", &arguments->trace,
                   "The same, from a trace or a folder of traces that you have"},
                  {"--max", &arguments->maxCulprits, "Stop after this many culprits (default: 10)"},
                  {"--tree", &arguments->trees, "Another folder that holds the build's outputs"},
                  {"--dir", &arguments->folder,
                   "Where to keep results and progress (default: .weft-bisect)"},
                  {"--format", &arguments->format, "How to print the result", {"text", "json"}}},
      .run = [arguments] {
        return Bisection(*arguments, testRules(*arguments), outputFolders(*arguments)).run();
      }};
}

} // namespace weft
