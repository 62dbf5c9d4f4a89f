// Where each function's machine code lies in one binary. docs/code-map.md has the rules.
#pragma once

#include "codemap/RegionTree.h"

#include <deque>

namespace weft::codemap {

// Reads a compilation unit when it is first asked about, so one thread at a time may use a map.
// Regions, functions and file names last as long as the map does.
class CodeMap {
public:
  // `debugFile` names a separate debug file, in place of the search for one. `onlySymbols` leaves
  // its DWARF unread.
  explicit CodeMap(std::unique_ptr<ElfFile> binary, const std::string &debugFile = {},
                   bool onlySymbols = false);
  CodeMap(const CodeMap &) = delete;
  CodeMap &operator=(const CodeMap &) = delete;

  const ElfFile &binary() const { return *binary_; }
  // Of what has been read so far.
  const Problems &problems() const { return problems_; }

  // Every region that is not inlined, by address. Aliases follow the region that they share.
  std::vector<const Region *> outermost();
  // Replaces `stack` with the functions at an address, innermost first.
  void stackAt(std::uint64_t address, std::vector<Frame> &stack);
  // Replaces `lines` with rows that cover the region. Inlined code has the line of its call.
  void linesOf(const Region &region, std::vector<LineRow> &lines);

private:
  // The code of one compilation unit. The last part has whatever no unit claims.
  struct Part {
    std::vector<Piece> territory;
    std::unique_ptr<RegionTree> tree;
  };

  void readSymbols();
  void divideCode();
  const RegionTree &treeOf(std::uint32_t part);

  std::unique_ptr<ElfFile> binary_;
  std::unique_ptr<ElfFile> debugFile_;
  Problems problems_;
  Functions functions_;
  std::deque<std::string> stubNames_;
  std::unique_ptr<SymbolTable> symbols_;
  std::unique_ptr<DwarfReader> dwarf_;
  std::vector<Part> parts_;
  std::vector<Piece> owners_; // each byte of code has one part, so parts never overlap
};

} // namespace weft::codemap
