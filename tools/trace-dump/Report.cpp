// `trace-dump report`: counts and times for each function.
#include "tools/reader/Inlined.h"
#include "tools/reader/TextMap.h"
#include "tools/trace-dump/Commands.h"
#include "tools/trace-dump/Latency.h"
#include "tools/trace-dump/ReportTable.h"
#include "tools/trace-dump/TinyFunctions.h"

namespace weft::dump {
namespace {

struct Options {
  QueryOptions query;
  TextOptions text;
  ReportStyle style;
  std::vector<std::string> function;
};

std::vector<std::uint32_t> groupsOf(const reader::Trace &trace, const ReportStyle &style) {
  reader::TextMap firstByName;
  std::vector<std::uint32_t> groups;
  for (const reader::Function &function : trace.functions())
    groups.push_back(
        style.by == "function"
            ? function.index
            : firstByName.add(reader::hashOf(groupName(style, function)), 0, function.index));
  return groups;
}

class ThreadTables : public Statistics {
public:
  ThreadTables(const reader::Trace &trace, ReportTable &table) : Statistics(trace), table_(table) {}

  void endThread(const reader::Thread &thread) override {
    table_.add(*this, &thread);
    clear();
  }

private:
  ReportTable &table_;
};

void reportFunctions(const Options &options, Query &query) {
  if (options.style.by != "function" || options.style.format == "csv")
    throw cli::Failure("--function gives text or JSON, over all threads; leave out --by and "
                       "--format=csv, or choose a thread with --tid");
  constexpr std::size_t SlowestShown = 10;
  Latency latency(query.trace(), query.match("--function", options.function), SlowestShown);
  query.walk(latency);
  query.setSelectedAny(!latency.empty());

  // The commands must still mean this run when there is a newer one.
  QueryOptions replay = options.query;
  if (replay.paths.empty() && query.trace().processes().size() <= 3)
    for (const reader::Process &process : query.trace().processes())
      replay.paths.push_back(process.path);

  cli::Output out(options.text.terminal);
  ReportTable table(out, query, options.style);
  table.add(latency, nullptr, &latency.functions());
  if (options.style.format == "text")
    latency.printText(out, replay);
  table.finish(latency.jsonMembers(replay));
  out.finish();
}

void reportThreads(const Options &options, Query &query) {
  cli::Output out(options.text.terminal);
  ReportTable table(out, query, options.style);
  ThreadTables tables(query.trace(), table);
  query.walk(tables, &out);
  table.finish();
  out.finish();
}

template <class Collector> void reportAll(const Options &options, Query &query) {
  reader::Inlined<Collector> statistics(groupsOf(query.trace(), options.style));
  query.walk(statistics);
  cli::Output out(options.text.terminal);
  ReportTable table(out, query, options.style);
  table.add(statistics);
  table.finish();
  if (options.style.format == "text" && options.style.by == "function")
    pointOutTinyFunctions(out, query.trace(), statistics);
  out.finish();
}

int report(Options &options) {
  if (options.style.top < 0)
    throw cli::Failure("--top needs a number of rows from 1 up");
  options.style.fullNames = options.text.fullNames;
  options.text.terminal.noPager |= options.style.format != "text";
  Query query(options.query);
  if (!options.function.empty())
    reportFunctions(options, query);
  else if (options.style.by == "thread")
    reportThreads(options, query);
  else if (options.style.format == "json")
    reportAll<Statistics>(options, query);
  else
    reportAll<RowStatistics>(options, query);
  query.finish();
  return 0;
}

} // namespace

cli::Command reportCommand() {
  const auto options = std::make_shared<Options>();
  std::vector<std::string> sortKeys(ReportColumns.begin(), ReportColumns.end());
  sortKeys.emplace_back("name");
  ReportStyle &style = options->style;
  cli::Command command{
      .name = "report",
      .summary = "Show each function's calls and times",
      .examples = "  trace-dump report --sort self --top 20    the longest own times\n"
                  "  trace-dump report -f shop::Db::write      one function's slowest calls\n"
                  "  trace-dump report --by class\n"
                  "  trace-dump report --format=json out/",
      .options = {{"--format", &style.format, "text by default", {"text", "csv", "json"}},
                  {"-s,--sort", &style.sort, "total by default", sortKeys},
                  {"--by",
                   &style.by,
                   "A row for each class or file, or a table for each thread",
                   {"function", "class", "file", "thread"}},
                  {"--top N", &style.top, "Only this many rows"},
                  {"-f,--function POINTCUT", &options->function,
                   "Show a histogram of these functions' calls, and the slowest"}},
      .run = [options] { return report(*options); }};
  options->text.addOptions(command.options);
  options->query.addOptions(command.options);
  return command;
}

} // namespace weft::dump
