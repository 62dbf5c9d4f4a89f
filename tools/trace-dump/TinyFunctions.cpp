#include "tools/trace-dump/TinyFunctions.h"

#include "common/pointcut/Pointcut.h"
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"

namespace weft::dump {
namespace {

using Row = RowStatistics::Row;

constexpr std::uint64_t TinyNs = 100, HotCalls = 10'000;
constexpr std::size_t MostNamed = 8;

bool isTiny(const Row &row) { return row.calls != 0 && row.durations.percentile(90) < TinyNs; }

std::string exactTermFor(const reader::Function &function) {
  Array<char> term;
  appendTermFor({.symbol = function.symbol.c_str(),
                 .name = function.name.c_str(),
                 .parameters = function.parameters.c_str(),
                 .file = function.file.c_str(),
                 .flags = function.isLocal ? LocalSymbol : 0U},
                term);
  return {term.begin(), term.end()};
}

// The plain name is easier to read, if all that it names in this trace is tiny too.
std::string termFor(const reader::Function &function, const reader::Trace &trace,
                    const RowStatistics &statistics) {
  std::string name = withoutTemplates(function.name);
  // Other characters could mean something in WEFT or in a pointcut.
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == ':' || c == '~';
  };
  if (!std::ranges::all_of(name, isPlain))
    return exactTermFor(function);
  reader::FunctionSet named;
  try {
    named = trace.match(name);
  } catch (const reader::Error &) {
    return exactTermFor(function);
  }
  const auto isHarmless = [&](const Row &row) {
    return !named[row.function->index] || isTiny(row);
  };
  return named[function.index] && std::ranges::all_of(statistics.rows(), isHarmless)
             ? name
             : exactTermFor(function);
}

} // namespace

void pointOutTinyFunctions(cli::Output &out, const reader::Trace &trace,
                           const RowStatistics &statistics) {
  std::uint64_t allCalls = 0;
  for (const Row &row : statistics.rows())
    allCalls += row.calls;
  std::vector<const Row *> hot;
  for (const Row &row : statistics.rows())
    if (row.calls >= std::max(HotCalls, allCalls / 100) && !row.function->symbol.empty() &&
        isTiny(row))
      hot.push_back(&row);
  if (hot.empty())
    return;
  std::ranges::sort(hot, std::greater(), &Row::calls);
  hot.resize(std::min(hot.size(), MostNamed));

  std::uint64_t calls = 0;
  std::string options = trace.processes().front().options;
  for (const Row *row : hot) {
    calls += row->calls;
    const std::string term = '-' + termFor(*row->function, trace, statistics);
    if ((',' + options + ',').find(',' + term + ',') == std::string::npos)
      options += (options.empty() ? "" : ",") + term;
  }
  out.print("\n{}% of the calls are to tiny functions, of under {} ns. To record without them:\n"
            "  WEFT={}\n",
            calls * 100 / allCalls, TinyNs, cli::terminalText(cli::shellWord("trace:" + options)));
}

} // namespace weft::dump
