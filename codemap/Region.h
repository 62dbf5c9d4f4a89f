// The code map's vocabulary: functions, the regions that their code lies in, and source lines.
#pragma once

#include "common/abi/hosted/FunctionInfo.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::codemap {

// Every address here is a link-time one.
struct Range {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - start; }
  bool empty() const { return start >= end; }
  bool contains(std::uint64_t address) const { return start <= address && address < end; }
  Range within(Range other) const {
    return {std::max(start, other.start), std::min(end, other.end)};
  }
};

// The items that overlap `range`, of a list whose ranges are sorted and disjoint.
template <class List> auto overlapping(List &&list, Range range) {
  const auto first = std::partition_point(
      list.begin(), list.end(), [&](const auto &item) { return item.range.end <= range.start; });
  auto last = first;
  while (last != list.end() && last->range.start < range.end)
    ++last;
  return std::span(first, last);
}

// The item of such a list that holds `address`, or null.
template <class List> auto holding(List &&list, std::uint64_t address) {
  const auto found = overlapping(list, {address, address + 1});
  return found.empty() ? nullptr : found.data();
}

// An empty file, or line 0, means that the compiler did not say. Equal files have equal pointers.
struct SourceLine {
  static constexpr char NoFile[] = "";

  const char *file = NoFile;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const SourceLine &) const = default;
};

// Holds from its address up to the next row's.
struct LineRow {
  std::uint64_t address;
  SourceLine source;
};

// What the debug information or the symbol table says about a function.
struct Declaration {
  std::string symbol;
  // These stand in for what a symbol that is not mangled cannot tell.
  std::string name, namespaceName, className;
  // A mangled symbol cannot tell which of its scopes these are.
  std::vector<std::string> inlineNamespaces;
  SourceLine source;
};

class Function {
public:
  explicit Function(Declaration declaration);

  // Without the suffix of a split part or a clone, such as ".cold".
  const std::string &symbol() const { return declaration_.symbol; }
  const SourceLine &source() const { return declaration_.source; }
  // Made by Weft or the compiler. info() then describes the function that it serves, if only one.
  bool generated() const { return generated_; }
  // Demangles on first use.
  const FunctionInfo &info() const;

private:
  Declaration declaration_;
  bool generated_;
  mutable std::unique_ptr<FunctionInfo> info_;
};

// One contiguous piece of a function, or of an inlined copy of it.
struct Region {
  Range range;
  const Function *function = nullptr;
  const Region *parent = nullptr;  // what it was inlined into
  SourceLine call;                 // and where
  std::span<const Region> inlined; // sorted and disjoint
  // Set if the function only shares that region's code, as an alias or because the linker folded it.
  const Region *aliasOf = nullptr;
  bool continuation = false; // an earlier region belongs to the same copy
};

// One level of an inline stack: the line is the address's own in the innermost, a call's elsewhere.
struct Frame {
  const Region *region;
  SourceLine source;
};

} // namespace weft::codemap
