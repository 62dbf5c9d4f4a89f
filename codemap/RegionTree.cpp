// The tree is built a level at a time. Each piece is cut to fit the regions of its parent, and
// then to avoid its neighbours, so regions nest whatever the input says.
#include "codemap/RegionTree.h"

#include "common/abi/symbols/SymbolFacts.h"

#include <unordered_set>

namespace weft::codemap {
namespace {

// The parts of `pieces` that lie in a room which `fits` them.
template <class Fits>
std::vector<Piece> cutToFit(std::span<const Piece> pieces, std::span<const Piece> rooms,
                            Fits fits) {
  std::vector<Piece> parts;
  for (const Piece &piece : pieces)
    for (const Piece &room : overlapping(rooms, piece.range))
      if (fits(piece, room))
        parts.push_back({piece.range.within(room.range), piece.owner});
  makeDisjoint(parts);
  return parts;
}

std::vector<std::vector<Piece>> piecesByDepth(const UnitCode &code) {
  std::vector<std::vector<Piece>> levels(1);
  for (const Piece &piece : code.pieces) {
    const std::size_t depth = code.copies[piece.owner].depth;
    levels.resize(std::max(levels.size(), depth + 1));
    levels[depth].push_back(piece);
  }
  return levels;
}

// With line tables alone DWARF has only the last part of a C++ name, and a twin that holds a copy
// of a body has that body's name. The symbol then knows better.
const Function *bestNamed(const Function *function, std::span<const Symbol> symbols,
                          Functions &functions) {
  const std::string &known = function->symbol();
  const auto isKnown = [&](const Symbol &symbol) { return wholeSymbol(symbol.name) == known; };
  if (symbols.empty() || std::ranges::any_of(symbols, isKnown))
    return function;
  const auto mentioning = std::ranges::find_if(symbols, [&](const Symbol &symbol) {
    return symbol.name.find(known.substr(0, known.find('<'))) != std::string_view::npos;
  });
  const std::string_view name = mentioning == symbols.end() ? symbols[0].name : mentioning->name;
  if (known == UnnamedSymbol || isGenerated(name) || (isMangled(name) && !isMangled(known)))
    return functions.intern({.symbol = std::string(name), .source = function->source()});
  return function;
}

void addFromSymbols(std::span<const Piece> territory, const SymbolTable &symbols,
                    Functions &functions, std::vector<Copy> &copies, std::vector<Piece> &pieces) {
  std::vector<Piece> added;
  const auto fill = [&](Range gap) {
    if (gap.empty())
      return;
    for (const SymbolGroup &group : overlapping(symbols.groups(), gap)) {
      added.push_back({group.range.within(gap), static_cast<std::uint32_t>(copies.size())});
      copies.push_back(
          {functions.intern({.symbol = std::string(group.symbols[0].name)}), Copy::NoParent});
    }
  };
  for (const Piece &room : territory) {
    std::uint64_t done = room.range.start;
    for (const Piece &piece : overlapping(pieces, room.range)) {
      fill({done, piece.range.start});
      done = piece.range.end;
    }
    fill({done, room.range.end});
  }
  pieces.insert(pieces.end(), added.begin(), added.end());
  makeDisjoint(pieces);
}

} // namespace

void makeDisjoint(std::vector<Piece> &pieces) {
  std::ranges::sort(pieces, {},
                    [](const Piece &piece) { return std::pair(piece.range.start, piece.owner); });
  std::uint64_t done = 0;
  for (Piece &piece : pieces) {
    piece.range.start = std::max(piece.range.start, done);
    done = std::max(piece.range.end, done);
  }
  std::erase_if(pieces, [](const Piece &piece) { return piece.range.empty(); });
}

RegionTree::RegionTree(UnitCode code, std::span<const Piece> territory, const SymbolTable &symbols,
                       Functions &functions)
    : lines_(std::move(code.lines)) {
  const std::vector<std::vector<Piece>> claimed = piecesByDepth(code);
  std::vector<Piece> level =
      cutToFit(claimed[0], territory, [](const Piece &, const Piece &) { return true; });
  for (const Piece &piece : level) {
    const Function *&function = code.copies[piece.owner].function;
    function = bestNamed(function, symbols.startingAt(piece.range.start), functions);
  }
  addFromSymbols(territory, symbols, functions, code.copies, level);

  std::vector<bool> seen(code.copies.size());
  addLevel(code, level, seen);
  for (const std::vector<Piece> &pieces : std::span(claimed).subspan(1)) {
    level = cutToFit(pieces, level, [&](const Piece &piece, const Piece &room) {
      return code.copies[piece.owner].parent == room.owner;
    });
    addLevel(code, level, seen);
  }
  addAliases(symbols, functions);
}

void RegionTree::addLevel(const UnitCode &code, std::span<const Piece> pieces,
                          std::vector<bool> &seen) {
  std::vector<Region> level(pieces.size());
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const auto [range, owner] = pieces[index];
    Region *parent = levels_.empty() ? nullptr : holding(levels_.back(), range.start);
    level[index] = {.range = range,
                    .function = code.copies[owner].function,
                    .parent = parent,
                    .call = code.copies[owner].call,
                    .continuation = seen[owner]};
    seen[owner] = true;
    if (parent)
      parent->inlined = {&level[index] - parent->inlined.size(), parent->inlined.size() + 1};
  }
  levels_.push_back(std::move(level));
}

void RegionTree::addAliases(const SymbolTable &symbols, Functions &functions) {
  // The variants of a constructor have several symbols, but are one function.
  const auto spelling = [](const FunctionInfo &info) { return info.name + info.parameters; };
  for (const Region &region : levels_[0]) {
    std::unordered_set<std::string> spellings;
    for (const Symbol &symbol : symbols.startingAt(region.range.start)) {
      if (wholeSymbol(symbol.name) == region.function->symbol())
        continue;
      if (spellings.empty())
        spellings = {spelling(region.function->info()),
                     spelling(factsFromSymbol(region.function->symbol()))};
      const Function *alias = functions.intern({.symbol = std::string(symbol.name)});
      if (spellings.insert(spelling(alias->info())).second)
        aliases_.push_back({.range = region.range, .function = alias, .aliasOf = &region});
    }
  }
}

std::span<const LineRow> RegionTree::rowsAfter(std::uint64_t address) const {
  return {std::ranges::upper_bound(lines_, address, {}, &LineRow::address), lines_.end()};
}

SourceLine RegionTree::lineAt(std::uint64_t address) const {
  const std::size_t upToAddress = lines_.size() - rowsAfter(address).size();
  return upToAddress == 0 ? SourceLine{} : lines_[upToAddress - 1].source;
}

void RegionTree::stackAt(std::uint64_t address, std::vector<Frame> &stack) const {
  const Region *region = holding(outermost(), address);
  if (!region)
    return;
  while (const Region *inner = holding(region->inlined, address))
    region = inner;
  for (SourceLine source = lineAt(address); region; region = region->parent) {
    stack.push_back({region, source});
    source = region->call;
  }
}

void RegionTree::linesOf(const Region &region, std::vector<LineRow> &lines) const {
  if (region.aliasOf)
    return linesOf(*region.aliasOf, lines);
  const auto add = [&](const LineRow &row) {
    if (lines.empty() || lines.back().source != row.source)
      lines.push_back(row);
  };
  const auto addOwn = [&](Range own) {
    if (own.empty())
      return;
    add({own.start, lineAt(own.start)});
    for (const LineRow &row : rowsAfter(own.start)) {
      if (row.address >= own.end)
        break;
      add(row);
    }
  };
  std::uint64_t done = region.range.start;
  for (const Region &inner : region.inlined) {
    addOwn({done, inner.range.start});
    add({inner.range.start, inner.call});
    done = inner.range.end;
  }
  addOwn({done, region.range.end});
}

} // namespace weft::codemap
