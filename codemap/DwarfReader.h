// Reads where DWARF says that code lies, a compilation unit at a time, without tidying it.
#pragma once

#include "codemap/ElfFile.h"
#include "codemap/Functions.h"
#include "codemap/Problems.h"

namespace weft::codemap {

// A compiled function, or one inlined copy of a function.
struct Copy {
  static constexpr std::uint32_t NoParent = UINT32_MAX;

  const Function *function;
  std::uint32_t parent; // an earlier copy
  std::uint32_t depth;
  SourceLine call;
};

// A range of whatever `owner` is the index of.
struct Piece {
  Range range;
  std::uint32_t owner;
};

// Pieces may overlap or stray from their parents, but none belongs to code that the linker dropped.
struct UnitCode {
  std::vector<Copy> copies;
  std::vector<Piece> pieces;  // of copies
  std::vector<LineRow> lines; // sorted; each gives the innermost line
};

class DwarfReader {
public:
  // `dwarf` is the binary itself or its debug file. All four must outlive the reader.
  static std::unique_ptr<DwarfReader> open(const ElfFile &binary, const ElfFile &dwarf,
                                           Functions &functions, Problems &problems);
  virtual ~DwarfReader() = default;

  virtual std::uint32_t unitCount() = 0;
  // The code that each unit claims. This reads no more than the units' first entries.
  virtual std::vector<Piece> unitPieces() = 0;
  virtual UnitCode read(std::uint32_t unit) = 0;
};

} // namespace weft::codemap
