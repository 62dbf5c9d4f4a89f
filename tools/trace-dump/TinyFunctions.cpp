#include "tools/trace-dump/TinyFunctions.h"

#include "common/pointcut/AspectOptions.h"
#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"

namespace weft::dump {
namespace {

using Row = RowStatistics::Row;

constexpr std::uint64_t TinyNs = 100, HotCalls = 10'000;
constexpr std::size_t MostNamed = 8;

constexpr std::uint64_t SlowNs = 1'000'000;

// Those that may go: nearly always short, never slow, and with little of the time.
class TinyTest {
public:
  explicit TinyTest(const RowStatistics &statistics) {
    for (const Row &row : statistics.rows())
      allNs_ += row.selfNs;
  }

  bool operator()(const Row &row) const {
    // The clock may be read anywhere in the hooks, so a short call can hold all of them.
    constexpr std::uint64_t UsualHookNs = 25;
    const std::uint64_t hookNs =
        row.totalHookPs != 0 ? row.totalHookPs / 500 : row.calls * UsualHookNs;
    return row.calls != 0 && row.durations.percentile(90) < TinyNs &&
           row.durations.max() < SlowNs && row.totalNs <= hookNs + allNs_ / 5;
  }

private:
  std::uint64_t allNs_ = 0;
};

// Whether WEFT would read it as one exclusion and nothing else.
bool isOneTerm(const std::string &term) {
  const std::string text = "trace:-" + term + ",next";
  Array<AspectText> aspects;
  Array<AspectOption> options;
  Message error;
  return !term.starts_with('@') && splitAspects(text, aspects, error) && aspects.size() == 1 &&
         splitOptions(aspects[0].options, options, error) && options.size() == 2 &&
         options[0].key.empty();
}

// The shortest term that takes the function, and in this trace only tiny ones. Empty if none does.
std::string termFor(const reader::Function &function, const reader::Trace &trace,
                    const RowStatistics &statistics, const TinyTest &isTiny) {
  const std::string name = withoutTemplates(function.name), parameters(function.parameters),
                    overload = std::string(function.name) + parameters;
  Array<char> file;
  appendQuoted(function.file, file);
  for (const std::string &term : {name, name + parameters, overload,
                                  overload + "&file:" + std::string(file.begin(), file.end())}) {
    if (!isOneTerm(term))
      continue;
    try {
      const reader::FunctionSet named = trace.match(term);
      if (named.has(function) && std::ranges::all_of(statistics.rows(), [&](const Row &row) {
            return !named.has(*row.function) || isTiny(row);
          }))
        return term;
    } catch (const reader::Error &) { // NOLINT(bugprone-empty-catch): not every name is a pattern
    }
  }
  return {};
}

} // namespace

void pointOutTinyFunctions(cli::Output &out, const reader::Trace &trace,
                           const RowStatistics &statistics) {
  std::uint64_t allCalls = 0;
  for (const Row &row : statistics.rows())
    allCalls += row.calls;
  const TinyTest isTiny(statistics);
  std::vector<const Row *> hot;
  for (const Row &row : statistics.rows())
    if (row.calls >= std::max(HotCalls, allCalls / 100) && !row.function->symbol.empty() &&
        isTiny(row))
      hot.push_back(&row);
  std::ranges::sort(hot, std::greater(), &Row::calls);
  hot.resize(std::min(hot.size(), MostNamed));

  std::uint64_t calls = 0;
  std::string options = trace.processes().front().options;
  for (const Row *row : hot) {
    const std::string term = '-' + termFor(*row->function, trace, statistics, isTiny);
    if (term == "-")
      continue;
    calls += row->calls;
    if ((',' + options + ',').find(',' + term + ',') == std::string::npos)
      options += (options.empty() ? "" : ",") + term;
  }
  if (calls == 0)
    return;
  out.print("\n{}% of the calls are to tiny functions, of under {} ns. To record without them:\n"
            "  WEFT={}\n",
            calls * 100 / allCalls, TinyNs, cli::terminalText(cli::shellWord("trace:" + options)));
}

} // namespace weft::dump
