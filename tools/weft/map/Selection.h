// Chooses the regions that `weft map` lists or ranks.
#pragma once

#include "common/pointcut/Pointcut.h"
#include "tools/weft/map/Printer.h"

#include <unordered_map>

namespace weft::map {

class Selection {
public:
  // No pointcut selects everything. `inside` adds whatever was inlined into a match.
  Selection(std::span<const std::string> pointcuts, bool inside);

  // The matches and the regions that hold them, each parent before its inlined regions.
  std::vector<const codemap::Region *> regions(codemap::CodeMap &map);
  // The matching functions that were inlined, largest first.
  std::vector<InlinedTotal> ranking(codemap::CodeMap &map);
  // A line for each term that matched no function seen so far.
  std::vector<std::string> unmatchedTerms() const;

private:
  Subject subjectOf(const codemap::Function &function) const;
  bool matches(const codemap::Function &function);
  bool isSelected(const codemap::Region &region);
  void collect(const codemap::Region &region, std::vector<const codemap::Region *> &regions);

  Pointcut pointcut_;
  bool inside_;
  const codemap::ElfFile *binary_ = nullptr;
  std::unordered_map<const codemap::Function *, bool> answers_;
};

} // namespace weft::map
