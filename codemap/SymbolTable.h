// A binary's function symbols, arranged so that each address has at most one group of names.
#pragma once

#include "codemap/ElfFile.h"

namespace weft::codemap {

struct SymbolGroup {
  Range range;
  std::span<const Symbol> symbols; // all start at one address; the best known is first
};

class SymbolTable {
public:
  SymbolTable(std::vector<Symbol> symbols, std::span<const CodeSection> code);

  // Sorted and disjoint.
  std::span<const SymbolGroup> groups() const { return groups_; }
  std::span<const Symbol> startingAt(std::uint64_t address) const;

private:
  std::vector<Symbol> symbols_;
  std::vector<SymbolGroup> groups_;
};

} // namespace weft::codemap
