// `weft run`: records a program, then replays the traces of that run.
#include "common/pointcut/AspectOptions.h"
#include "common/pointcut/Pointcut.h"
#include "tools/cli/Text.h"
#include "tools/reader/Recording.h"
#include "tools/weft/Commands.h"
#include "tools/weft/Foreground.h"
#include "tools/weft/Terms.h"
#include "tools/weft/WovenBinary.h"

#include <fmt/format.h>

#include <filesystem>
#include <random>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace weft {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct Settings {
  Words pointcut, valuesOf, under, slowIn;
  bool values = false;
  bool noReplay = false;
  bool argv = false;
  std::string dir, maxSize, min, ring, overhead, slow, clock, start;
  Words command;
};

void require(bool succeeded, const Message &error, std::string_view source) {
  if (!succeeded)
    throw cli::Failure(fmt::format("{}: {}", source, error.text()));
}

// The value of WEFT for the run. It keeps whatever the variable already asks for.
class Aspects {
public:
  explicit Aspects(const char *inherited) {
    Array<AspectText> aspects;
    Message error;
    require(splitAspects(inherited ? inherited : "", aspects, error), error, "WEFT");
    for (const AspectText &aspect : aspects)
      if (aspect.name == "trace")
        inheritTrace(aspect.options);
      else
        others_ +=
            fmt::format(";{}{}{}", aspect.name, aspect.options.empty() ? "" : ":", aspect.options);
  }

  // Of a value that the variable gave, or nothing.
  std::string valueOf(std::string_view key) const {
    const auto found = std::ranges::find(trace_, key, &Option::key);
    return found == trace_.end() ? "" : withoutQuotes(found->value);
  }

  void set(const std::string &key, const std::string &value) {
    if (value.empty())
      return;
    std::erase_if(trace_, [&](const Option &option) { return option.key == key; });
    trace_.push_back({key, withQuotes(value)});
  }

  // A key takes one term, so it is repeated for each.
  void addTerms(const std::string &key, const Words &texts, std::string_view flag) {
    Pointcut checked;
    for (const std::string &text : texts) {
      Message error;
      Array<AspectOption> terms;
      require(checked.parse(text, {.base = key == "values" ? nullptr : "all"}, error) &&
                  splitOptions(text, terms, error),
              error, flag);
      for (const AspectOption &term : terms)
        trace_.push_back({key, withAbsoluteFile(term.value)});
    }
  }

  std::string text() const {
    std::string text = "trace:";
    for (const Option &option : trace_)
      text += fmt::format("{}{}{}{}", &option == trace_.data() ? "" : ",", option.key,
                          option.key.empty() ? "" : "=", option.value);
    return text + others_;
  }

private:
  struct Option {
    std::string key, value;
  };

  void inheritTrace(std::string_view text) {
    Array<AspectOption> options;
    Message error;
    require(splitOptions(text, options, error), error, "WEFT");
    for (const AspectOption &option : options)
      trace_.push_back({std::string(option.key), std::string(option.value)});
  }

  std::vector<Option> trace_;
  std::string others_;
};

// Returns the folder that the traces go to.
fs::path setEnvironment(const Settings &settings, std::uint64_t run) {
  Aspects aspects(std::getenv("WEFT"));
  aspects.addTerms("", settings.pointcut, "--pointcut");
  Words values = settings.valuesOf;
  if (settings.values)
    values.insert(values.begin(), "all");
  aspects.addTerms("values", values, "--values-of");
  if (!values.empty() && aspects.valueOf("what").empty())
    aspects.set("what", "call");
  aspects.addTerms("under", settings.under, "--under");
  aspects.set("min", settings.min);
  aspects.set("ring", settings.ring);
  aspects.set("max-size", settings.maxSize);
  aspects.set("argv", settings.argv ? "on" : "");
  aspects.set("overhead", settings.overhead);
  aspects.set("slow", settings.slow);
  aspects.addTerms("slow-in", settings.slowIn, "--slow-in");
  aspects.set("clock", settings.clock);
  aspects.set("start", settings.start);
  const fs::path folder = settings.dir.empty() ? aspects.valueOf("dir") : settings.dir;
  // The program's children may start in other folders.
  aspects.set("dir", fs::current_path() / folder);

  setenv("WEFT", aspects.text().c_str(), 1);
  setenv("WEFT_RUN", fmt::format("{:016x}", run).c_str(), 1);
  return folder.empty() ? "." : folder;
}

bool belongsTo(const fs::path &trace, std::uint64_t run) {
  try {
    return reader::peekProcess(trace).run == run;
  } catch (const reader::Error &) {
    // Such as another user's trace.
    return false;
  }
}

Words tracesOf(const fs::path &folder, std::uint64_t run) {
  Words traces;
  std::error_code missing;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, missing))
    if (entry.path().extension() == ".weft" && entry.is_regular_file() &&
        belongsTo(entry.path(), run))
      traces.push_back(entry.path());
  std::ranges::sort(traces);
  return traces;
}

bool isWoven(const std::string &program) {
  std::string path = program;
  const char *searched = std::getenv("PATH");
  std::istringstream folders(searched && program.find('/') == std::string::npos ? searched : "");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (path = fs::path(folder) / program; access(path.c_str(), X_OK) == 0)
      break;
  try {
    return !WovenBinary(path).sites().empty();
  } catch (const cli::Failure &) {
    return false;
  }
}

// Woven libraries and children are recorded too, so only the run itself can show that nothing was.
int explainNoTrace(const std::string &program, int status) {
  const std::string name = cli::terminalText(program);
  const bool wasRefused = WIFEXITED(status) && WEXITSTATUS(status) == 2;
  if (!isWoven(program)) {
    fmt::print(
        stderr,
        "weft: {} is not woven, and nothing that it ran wrote a trace; build it with weft-cc "
        "or weft-c++\n",
        name);
    return status == 0 ? 2 : endLike(status);
  }
  if (!wasRefused) // otherwise the runtime has said why
    fmt::print(stderr, "weft: {} wrote no trace, so there is nothing to replay\n", name);
  return endLike(status);
}

void replay(Words traces) {
  const fs::path viewer = fs::read_symlink("/proc/self/exe").replace_filename("trace-dump");
  traces.insert(traces.begin(), {viewer, "replay", "--"});
  unsetenv("WEFT");
  runInForeground(traces);
}

int recordAndReplay(const Settings &settings) {
  if (settings.command.empty())
    throw cli::Failure("no program to run; see 'weft run --help'");
  std::random_device random;
  const std::uint64_t run = std::uniform_int_distribution<std::uint64_t>(1)(random);
  const fs::path folder = setEnvironment(settings, run);

  const int status = runInForeground(settings.command);
  const Words traces = tracesOf(folder, run);
  if (traces.empty())
    return explainNoTrace(settings.command.front(), status);
  if (!settings.noReplay)
    replay(traces);
  if (WIFSIGNALED(status))
    fmt::print(stderr, "weft: {} was ended by a signal ({}); 'trace-dump stack {}' shows where\n",
               cli::terminalText(settings.command.front()), strsignal(WTERMSIG(status)),
               cli::terminalText(cli::shellWord(traces.size() == 1 ? traces[0] : folder.string())));
  return endLike(status);
}

} // namespace

cli::Command runCommand() {
  const auto settings = std::make_shared<Settings>();
  return {.name = "run",
          .summary = "Record a program, then replay its calls; exits as the program did",
          .examples = "  weft run ./shop\n"
                      "  weft run --values -p 'class:shop::Cart' ./shop --its-own-option\n"
                      "  weft run --dir traces --under shop::Cart::checkout --no-replay ./shop",
          .options =
              {{"-p,--pointcut", &settings->pointcut, "The functions to record (default: all)"},
               {"--values", &settings->values, "Record arguments, results and exceptions' what()"},
               {"--values-of", &settings->valuesOf, "Record them for just these functions"},
               {"--under", &settings->under, "Record only these functions and what they call"},
               {"--min", &settings->min, "Leave out calls shorter than this, such as 10us"},
               {"--ring", &settings->ring, "Keep only the latest events, in a ring of this size"},
               {"--overhead", &settings->overhead,
                "Drop the busiest short functions to keep the slowdown within this, such as 3%"},
               {"--slow", &settings->slow, "Keep the calls that take longer than this"},
               {"--slow-in", &settings->slowIn, "Apply --slow to just these functions"},
               {"--clock", &settings->clock, "When to read the clock", {"exact", "adaptive"}},
               {"--start", &settings->start, "off waits to be turned on", {"on", "off"}},
               {"--dir", &settings->dir, "The folder for the traces (default: this one)"},
               {"--max-size", &settings->maxSize,
                "The most disk that the traces take together, such as 2G"},
               {"--argv", &settings->argv, "Record the program's arguments, as --values does"},
               {"--no-replay", &settings->noReplay, "Only record"}},
          .run = [settings] { return recordAndReplay(*settings); },
          .rest = &settings->command};
}

} // namespace weft
