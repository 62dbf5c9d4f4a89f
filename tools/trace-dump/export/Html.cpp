// One self-contained page. This writes its data; the files in page/ draw it.
#include "tools/cli/Text.h"
#include "tools/trace-dump/Statistics.h"
#include "tools/trace-dump/VisitorPair.h"
#include "tools/trace-dump/export/Formats.h"
#include "tools/trace-dump/export/Paths.h"

namespace weft::dump {
namespace {

constexpr std::string_view Page =
#include "Page.inc"
    ;
constexpr std::string_view PlaceOfData = "{\"data\": \"goes here\"}";

// With no '<' in it, JSON cannot end the element that holds it.
std::string inert(std::string_view json) {
  std::string text;
  for (const char character : json)
    if (character == '<')
      text += "\\u003c";
    else
      text += character;
  return text;
}

std::string inertString(std::string_view text) { return inert(cli::jsonString(text)); }

// The bits that page.js knows.
template <class Costs> std::uint32_t marksOf(const Costs &costs) {
  return (costs.estimated ? 1 : 0) | (isTotalDistorted(costs) ? 2 : 0) |
         (isSelfDistorted(costs) ? 4 : 0);
}

bool leavesCallsOut(const reader::Selection &selection) {
  constexpr std::uint64_t Unlimited = reader::Selection::Unlimited;
  return selection.only || selection.drop || selection.hide || selection.pathsTo ||
         selection.levels != Unlimited || selection.minNs != 0 || selection.fromNs != 0 ||
         selection.toNs != Unlimited || !selection.tids.empty();
}

// The page is meant to be passed on, so it has no command line, which may hold secrets.
void writeSummary(Query &query, const HookShare &hooks, cli::Output &out) {
  const reader::Trace &trace = query.trace();
  const reader::Process &first = trace.processes().front();
  out.print(R"("program":{},"host":{},"startMs":{},"durationNs":{},"processes":{},"threads":{},)"
            R"("filtered":{},"problems":{})",
            inertString(first.program), inertString(first.host), first.startUnixNs / 1'000'000,
            query.endNs(), trace.processes().size(), trace.threads().size(),
            leavesCallsOut(query.selection()), inert(problemsAsJson(trace)));
  out << R"(,"hooks":)" << inertString(hooks.sentence()) << R"(,"drops":[)";
  for (std::string_view separator; const std::string &line : query.drops().lines(SIZE_MAX))
    out << std::exchange(separator, ",") << inertString(line);
  out << ']';
}

// Returns each function's place in the list. The stand-in's is the one after the last.
std::vector<std::uint32_t> writeFunctions(const RowStatistics &statistics, Paths &paths,
                                          const Drops &drops, cli::Output &out) {
  std::vector<std::uint32_t> places(paths.standIn().index + 1, statistics.rows().size());
  out << R"("standIn":)" << inertString(paths.standIn().name) << R"(,"functions":[)";
  std::uint32_t place = 0;
  for (const Statistics::Row &row : statistics.rows()) {
    const reader::Function &function = *row.function;
    const std::string_view name = paths.nameOf(function);
    out.print("{}\n[{},{},{},{},{},{},{},{},{},{},{},{},{:d},{:d}]", place > 0 ? "," : "",
              inertString(name), inertString(shortenTemplates(name)), inertString(function.file),
              function.line, row.calls, row.totalNs, row.selfNs, row.durations.min(),
              row.durations.percentile(50), row.durations.percentile(99), row.durations.max(),
              marksOf(row), function.callsMayBeMissing, drops.has(function));
    places[function.index] = place++;
  }
  out << ']';
  return places;
}

// The least time that a path must have if the page is to stay small enough to send. No path has more
// than the one that leads to it, so those that are kept still form a tree.
std::uint64_t leastTimeKept(const Paths &paths) {
  constexpr std::size_t MostPaths = 200'000;
  if (paths.nodes().size() <= MostPaths + 1)
    return 0;
  std::vector<std::uint64_t> times;
  times.reserve(paths.nodes().size());
  for (const CallTree::Node &node : paths.nodes())
    times.push_back(node.totalNs);
  const auto firstLeftOut = times.begin() + MostPaths + 1;
  std::ranges::nth_element(times, firstLeftOut, std::greater());
  return *firstLeftOut + 1;
}

// Six numbers for each path, which comes before those that go on from it.
void writePaths(const Paths &paths, const std::vector<std::uint32_t> &places, cli::Output &out) {
  const std::uint64_t leastNs = leastTimeKept(paths);
  out << R"("allNs":)" << paths.nodes().front().totalNs << R"(,"leastPathNs":)" << leastNs
      << R"(,"paths":[)";
  std::string_view separator;
  paths.forEachNode([&](const CallTree::Node &node, std::uint32_t depth) {
    if (node.totalNs >= leastNs)
      out << std::exchange(separator, ",\n") << depth << ',' << places[node.function->index] << ','
          << node.calls << ',' << node.totalNs << ',' << node.selfNs << ',' << marksOf(node);
  });
  out << ']';
}

} // namespace

void exportHtml(Query &query, cli::Output &out) {
  Paths paths(query.trace());
  RowStatistics statistics(query.trace());
  VisitorPair both(paths, statistics);
  query.walk(both);

  const std::size_t place = Page.find(PlaceOfData);
  out << Page.substr(0, place) << '{';
  writeSummary(query, HookShare(query.trace()).add(statistics.rows()), out);
  out << ",\n";
  const std::vector<std::uint32_t> places = writeFunctions(statistics, paths, query.drops(), out);
  out << ",\n";
  writePaths(paths, places, out);
  out << '}' << Page.substr(place + PlaceOfData.size());
  paths.warnIfCut(query);
}

} // namespace weft::dump
