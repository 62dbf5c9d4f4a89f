#include "tools/trace-dump/diff/Changes.h"

#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/Units.h"

#include <map>

namespace weft::dump {
namespace {

using Row = Statistics::Row;

const Row NeverCalled{};

std::uint64_t distance(std::uint64_t one, std::uint64_t other) {
  return std::max(one, other) - std::min(one, other);
}

struct Change {
  const Row *first = &NeverCalled, *second = &NeverCalled;

  std::pair<std::uint64_t, std::uint64_t> size() const {
    return {distance(first->calls, second->calls), distance(first->selfNs, second->selfNs)};
  }

  std::string calls() const {
    if (first->calls == second->calls)
      return {};
    return fmt::format("{}{}", second->calls > first->calls ? '+' : '-', size().first);
  }

  std::string time(std::uint64_t Row::*column) const {
    const DurationText text(distance(first->*column, second->*column));
    return fmt::format("{}{}{}", first->estimated || second->estimated ? "~" : "",
                       second->*column >= first->*column ? '+' : '-', text.trimmed());
  }
};

std::vector<Change> largestFirst(const Run &first, const Run &second) {
  std::map<std::uint32_t, Change> byKey;
  for (const Row &row : first.statistics.rows())
    byKey[first.keys[row.function->index]].first = &row;
  for (const Row &row : second.statistics.rows())
    byKey[second.keys[row.function->index]].second = &row;
  std::vector<Change> changes;
  changes.reserve(byKey.size());
  for (const auto &[key, change] : byKey)
    changes.push_back(change);
  std::ranges::sort(changes, std::greater(), &Change::size);
  return changes;
}

} // namespace

void printChanges(cli::Output &out, const Run &first, const Run &second, std::size_t top,
                  bool fullNames) {
  const std::vector<Change> changes = largestFirst(first, second);
  if (changes.empty())
    return;
  NameCache firstNames = distinctTerminalNames(first.query.trace(), fullNames),
            secondNames = distinctTerminalNames(second.query.trace(), fullNames);
  static constexpr std::string_view Columns =
      "{:>10} {:>10} {:>10} {:>11} {:>11} {:>12} {:>12}  {}\n";
  out << '\n';
  out.print(Columns, "calls A", "calls B", "change", "total A", "total B", "change", "self change",
            "function");
  const std::size_t shown = top == 0 ? changes.size() : std::min(top, changes.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const Change &change = changes[index];
    const Row &one = *change.first, &other = *change.second;
    out.print(Columns, one.calls, other.calls, change.calls(),
              DurationText(one.totalNs, one.estimated).aligned(),
              DurationText(other.totalNs, other.estimated).aligned(), change.time(&Row::totalNs),
              change.time(&Row::selfNs),
              other.function ? secondNames[*other.function] : firstNames[*one.function]);
  }
  if (shown < changes.size())
    out.print("and {} more; --top 0 shows all\n", changes.size() - shown);
}

} // namespace weft::dump
