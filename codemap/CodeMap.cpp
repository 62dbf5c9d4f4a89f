#include "codemap/CodeMap.h"

#include "codemap/DebugFile.h"
#include "codemap/LightStubs.h"

#include <tuple>

namespace weft::codemap {
namespace {

std::string adviceFor(const ElfFile &binary) {
  if (const auto link = binary.debugLink())
    return binary.path() + " has no debug information, and its debug file " + link->name +
           " is missing; put that beside it to add inlined copies and lines";
  if (!binary.hasSymbolTable())
    return binary.path() + " is stripped, so only exported functions are known; compile with -g " +
           "and do not strip it to add the others, inlined copies and lines";
  return binary.path() + " has no debug information, so these are the symbol table's regions; " +
         "compile with -g to add inlined copies and lines";
}

} // namespace

CodeMap::CodeMap(std::unique_ptr<ElfFile> binary, const std::string &debugFile, bool onlySymbols)
    : binary_(std::move(binary)) {
  if (!debugFile.empty() || !binary_->hasDwarf())
    debugFile_ = findDebugFile(*binary_, debugFile, problems_);
  const ElfFile &withDwarf =
      debugFile_ && debugFile_->hasDwarf() && !onlySymbols ? *debugFile_ : *binary_;
  if (withDwarf.hasDwarf())
    dwarf_ = DwarfReader::open(*binary_, withDwarf, functions_, problems_);
  else
    problems_.advice = adviceFor(debugFile_ ? *debugFile_ : *binary_);
  if (binary_->code().empty())
    problems_.addFault(binary_->path() + " has no code section; if its section table was " +
                       "removed, use the file from before that");
  readSymbols();
  divideCode();
}

void CodeMap::readSymbols() {
  const ElfFile &file = debugFile_ && debugFile_->hasSymbolTable() ? *debugFile_ : *binary_;
  std::string error;
  std::vector<Symbol> symbols = file.symbols(error);
  addLightStubs(*binary_, symbols, stubNames_);
  symbols_ = std::make_unique<SymbolTable>(std::move(symbols), binary_->code());
  problems_.addFault(error);
}

void CodeMap::divideCode() {
  const std::uint32_t unclaimed = dwarf_ ? dwarf_->unitCount() : 0;
  parts_.resize(unclaimed + 1);
  std::vector<Piece> claims = dwarf_ ? dwarf_->unitPieces() : std::vector<Piece>{};
  makeDisjoint(claims);
  const auto give = [&](const Piece &piece) {
    if (piece.range.empty())
      return;
    owners_.push_back(piece);
    parts_[piece.owner].territory.push_back(piece);
  };
  for (const CodeSection &section : binary_->code()) {
    std::uint64_t done = section.range.start;
    for (const Piece &claim : overlapping(claims, section.range)) {
      give({{done, claim.range.start}, unclaimed});
      give({claim.range.within(section.range), claim.owner});
      done = claim.range.end;
    }
    give({{done, section.range.end}, unclaimed});
  }
}

const RegionTree &CodeMap::treeOf(std::uint32_t index) {
  Part &part = parts_[index];
  if (!part.tree) {
    const bool isUnit = index + 1 < parts_.size() && !part.territory.empty();
    part.tree = std::make_unique<RegionTree>(isUnit ? dwarf_->read(index) : UnitCode{},
                                             part.territory, *symbols_, functions_);
  }
  return *part.tree;
}

std::vector<const Region *> CodeMap::outermost() {
  std::vector<const Region *> regions;
  for (std::uint32_t part = 0; part < parts_.size(); ++part)
    for (const std::span<const Region> list : {treeOf(part).outermost(), treeOf(part).aliases()})
      for (const Region &region : list)
        regions.push_back(&region);
  std::ranges::sort(regions, {}, [](const Region *region) {
    return std::tuple(region->range.start, region->aliasOf != nullptr, region);
  });
  return regions;
}

void CodeMap::stackAt(std::uint64_t address, std::vector<Frame> &stack) {
  stack.clear();
  if (const Piece *piece = holding(owners_, address))
    treeOf(piece->owner).stackAt(address, stack);
}

void CodeMap::linesOf(const Region &region, std::vector<LineRow> &lines) {
  lines.clear();
  treeOf(holding(owners_, region.range.start)->owner).linesOf(region, lines);
}

} // namespace weft::codemap
