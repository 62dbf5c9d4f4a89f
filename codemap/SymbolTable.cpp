#include "codemap/SymbolTable.h"

#include <tuple>

namespace weft::codemap {

SymbolTable::SymbolTable(std::vector<Symbol> symbols, std::span<const CodeSection> code)
    : symbols_(std::move(symbols)) {
  std::erase_if(symbols_, [&](const Symbol &symbol) { return !holding(code, symbol.range.start); });
  std::ranges::sort(symbols_, {}, [](const Symbol &symbol) {
    return std::tuple(symbol.range.start, ~symbol.range.end, symbol.rank, symbol.name.size(),
                      symbol.name);
  });

  // Assembly code can have a symbol inside another, which then goes on after it.
  SymbolGroup enclosing;
  for (std::span<const Symbol> rest = symbols_; !rest.empty();) {
    SymbolGroup group{rest[0].range, startingAt(rest[0].range.start)};
    rest = rest.subspan(group.symbols.size());
    Range room = holding(code, group.range.start)->range;
    if (!rest.empty())
      room.end = std::min(room.end, rest[0].range.start);

    if (group.range.end > enclosing.range.end && !group.range.empty())
      enclosing = group;
    if (group.range.empty())
      group.range.end =
          enclosing.range.contains(group.range.start) ? enclosing.range.end : room.end;
    group.range = group.range.within(room);
    groups_.push_back(group);
    if (const Range after = enclosing.range.within({group.range.end, room.end}); !after.empty())
      groups_.push_back({after, enclosing.symbols});
  }
}

std::span<const Symbol> SymbolTable::startingAt(std::uint64_t address) const {
  const auto found = std::ranges::equal_range(
      symbols_, address, {}, [](const Symbol &symbol) { return symbol.range.start; });
  return {found.begin(), found.end()};
}

} // namespace weft::codemap
