// The outputs of `weft map`, as text or as JSON.
#pragma once

#include "codemap/CodeMap.h"

namespace weft::map {

// How much code the inlined copies of one function take.
struct InlinedTotal {
  const codemap::Function *function = nullptr;
  std::uint64_t bytes = 0;    // with whatever was inlined into the copies
  std::uint64_t ownBytes = 0; // without
  std::uint64_t copies = 0;
};

// Each call prints one whole document to stdout.
class Printer {
public:
  static std::unique_ptr<Printer> text(codemap::CodeMap &map);
  static std::unique_ptr<Printer> json(codemap::CodeMap &map);
  virtual ~Printer() = default;

  // The list has each region's parent before it, and its inlined regions right after it.
  virtual void regions(std::span<const codemap::Region *const> regions, bool withLines) = 0;
  virtual void stacks(std::span<const std::uint64_t> addresses) = 0;
  virtual void ranking(std::span<const InlinedTotal> totals) = 0;
};

} // namespace weft::map
