#include "tools/trace-dump/Query.h"

#include "tools/cli/Duration.h"
#include "tools/cli/Text.h"
#include "tools/trace-dump/Units.h"

#include <ranges>

namespace weft::dump {
namespace {

std::uint32_t parsePositive(std::string_view option, std::string_view text) {
  std::uint32_t number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end() || number == 0)
    throw cli::Failure(fmt::format("{} needs a whole number from 1 up, not '{}'", option, text));
  return number;
}

// The part that needs no trace, so that a mistake in it is found at once.
reader::Selection parseNumbers(const Filters &filters) {
  reader::Selection selection;
  if (!filters.depth.empty())
    selection.levels = parsePositive("-D", filters.depth);
  if (!filters.minTime.empty())
    selection.minNs = cli::parseDuration("-t", filters.minTime);
  if (!filters.from.empty())
    selection.fromNs = cli::parseDuration("--from", filters.from);
  if (!filters.to.empty())
    selection.toNs = cli::parseDuration("--to", filters.to);
  if (selection.fromNs > selection.toNs)
    throw cli::Failure(fmt::format("--from {} is later than --to {}; both count from the start of "
                                   "the trace",
                                   filters.from, filters.to));
  for (const std::string &list : filters.tids)
    for (const auto tid : std::views::split(list, ','))
      selection.tids.push_back(parsePositive("--tid", std::string(tid.begin(), tid.end())));
  return selection;
}

void warn(std::string_view line) {
  fmt::print(stderr, "trace-dump: {}\n", cli::terminalText(line));
}

} // namespace

void Filters::addOptions(std::vector<cli::Option> &options) {
  options.insert(
      options.end(),
      {{"-F,--only POINTCUT", &only, "Only the functions of this pointcut, and what they call"},
       {"-N,--drop POINTCUT", &drop, "Not these functions, nor what they call"},
       {"-H,--hide POINTCUT", &hide, "Not these functions, but still what they call"},
       {"-C,--paths-to POINTCUT", &pathsTo,
        "Only these functions, and the calls that lead to them"},
       {"-D,--depth N", &depth, "At most this many levels of calls"},
       {"-t,--min-time TIME", &minTime, "Only calls at least this long, such as 2ms"},
       {"--tid TID", &tids, "Only these threads, separated by commas"},
       {"--from TIME", &from, "Start this long after the trace does, such as 1.5s"},
       {"--to TIME", &to, "Stop this long after the trace starts"}});
}

std::string Filters::functionWords() const {
  std::string words;
  for (const auto &[option, pointcuts] :
       {std::pair("-F", &only), {"-N", &drop}, {"-H", &hide}, {"-C", &pathsTo}})
    for (const std::string &pointcut : *pointcuts)
      words += fmt::format(" {} {}", option, cli::shellWord(pointcut));
  return depth.empty() ? words : words + " -D " + depth;
}

void QueryOptions::addOptions(std::vector<cli::Option> &options) {
  filters.addOptions(options);
  options.push_back(
      {"TRACE", &paths, "Trace files, or directories of them; by default the newest run here"});
}

void TextOptions::addOptions(std::vector<cli::Option> &options) {
  options.insert(options.end(),
                 {{"--full-names", &fullNames, "Do not shorten template arguments"},
                  {"--color", &terminal.colour, "When to use colour", {"auto", "always", "never"}},
                  {"--no-pager", &terminal.noPager, "Do not use $PAGER on a terminal"}});
}

Query::Query(const Filters &filters, const std::vector<std::string> &paths)
    : selection_(parseNumbers(filters)), trace_(paths) {
  if (const std::vector<std::string> &paths = trace_.snapshotsLeftOut(); !paths.empty())
    warnings_.push_back(
        fmt::format("left out {} that may repeat these calls; to see one, name it: {}",
                    counted(paths.size(), "snapshot"), cli::shellWord(paths.back())));
  for (const reader::Process &process : trace_.processes())
    endNs_ = std::max(endNs_, process.endNs);
  if (!filters.only.empty())
    selection_.only = match("-F", filters.only);
  if (!filters.drop.empty())
    selection_.drop = match("-N", filters.drop);
  if (!filters.hide.empty())
    selection_.hide = match("-H", filters.hide);
  if (!filters.pathsTo.empty())
    selection_.pathsTo = match("-C", filters.pathsTo);
  for (const std::uint32_t tid : selection_.tids)
    if (std::ranges::count(trace_.threads(), tid, &reader::Thread::tid) == 0)
      warnings_.push_back(fmt::format("--tid: no thread {}; 'trace-dump info' lists them", tid));
}

reader::FunctionSet Query::match(std::string_view option,
                                 const std::vector<std::string> &pointcuts) {
  std::string text;
  for (const std::string &pointcut : pointcuts)
    text += (text.empty() ? "" : "\n") + pointcut;
  try {
    return matches_.emplace_back(option, trace_.match(text)).second;
  } catch (const reader::Error &error) {
    throw cli::Failure(fmt::format("{}: {}", option, error.what()));
  }
}

void Query::walk(reader::Visitor &visitor, const cli::Output *streamsTo) {
  cli::Progress progress(streamsTo);
  isEmpty_ = !trace_.walk(selection_, visitor, std::ref(progress));
}

void Query::finish(bool allProblems) const {
  const std::size_t most = allProblems ? SIZE_MAX : 10;
  const std::vector<std::string> &problems = trace_.problems();
  for (std::size_t index = 0; index < std::min(problems.size(), most); ++index)
    warn(problems[index]);
  if (problems.size() > most)
    warn(fmt::format("and {} more; 'trace-dump info --verify' lists them all",
                     problems.size() - most));
  constexpr std::size_t MostDropsNamed = 5;
  if (!toldOfDrops_)
    std::ranges::for_each(drops_.lines(MostDropsNamed), warn);
  for (const auto &[option, set] : matches_)
    for (const std::string &line : set.unmatchedTerms())
      warn(fmt::format("{}: {}", option, line));
  for (const std::string &warning : warnings_)
    warn(warning);
  if (isEmpty_ && trace_.threads().empty())
    warn(fmt::format("the trace has no calls: nothing that 'trace:{}' selects was called while it "
                     "recorded; 'weft sites PROGRAM' shows what can be selected",
                     trace_.processes().front().options));
  else if (isEmpty_)
    warn("no calls are selected; loosen the filters, or see 'trace-dump report'");
}

std::string describeState(const reader::Process &process) {
  using Ending = reader::Process::Ending;
  if (process.snapshot != 0)
    return "a snapshot";
  if (process.isRunning)
    return "still running";
  switch (process.ending) {
  case Ending::Exit:
    return "finished";
  case Ending::QuickExit:
    return "finished: it called _exit";
  case Ending::Exec:
    return "finished: it called exec";
  case Ending::Signal:
    return fmt::format("unfinished: it was killed by signal {} ({})", process.signal,
                       strsignal(process.signal));
  default:
    return "unfinished: it crashed, was killed, or runs elsewhere";
  }
}

std::string problemsAsJson(const reader::Trace &trace) {
  std::string json = "[";
  for (const std::string &problem : trace.problems())
    json += (json.size() > 1 ? ", " : "") + cli::jsonString(problem);
  return json + "]";
}

void refuseToReplaceTrace(const std::string &path) {
  if (path.ends_with(".weft") || reader::isTraceFile(path))
    throw cli::Failure(
        fmt::format("{} is a trace, or is named like one; give -o another name", path));
}

} // namespace weft::dump
