// Turns what one unit's DWARF and the symbol table say into regions that nest.
#pragma once

#include "codemap/DwarfReader.h"
#include "codemap/SymbolTable.h"

namespace weft::codemap {

// Sorts pieces and trims them until none overlap. Of two that start together, the first owner holds.
void makeDisjoint(std::vector<Piece> &pieces);

class RegionTree {
public:
  // The regions stay within `territory`, which is sorted and disjoint. Symbols name whatever part
  // of it the unit does not describe.
  RegionTree(UnitCode code, std::span<const Piece> territory, const SymbolTable &symbols,
             Functions &functions);

  // Sorted and disjoint.
  std::span<const Region> outermost() const { return levels_[0]; }
  std::span<const Region> aliases() const { return aliases_; }

  // Both are for an address or a region of this tree.
  void stackAt(std::uint64_t address, std::vector<Frame> &stack) const;
  void linesOf(const Region &region, std::vector<LineRow> &lines) const;

private:
  void addLevel(const UnitCode &code, std::span<const Piece> pieces, std::vector<bool> &seen);
  void addAliases(const SymbolTable &symbols, Functions &functions);
  std::span<const LineRow> rowsAfter(std::uint64_t address) const;
  SourceLine lineAt(std::uint64_t address) const;

  std::vector<std::vector<Region>> levels_; // by depth of inlining, each sorted and disjoint
  std::vector<Region> aliases_;
  std::vector<LineRow> lines_;
};

} // namespace weft::codemap
