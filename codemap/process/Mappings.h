// This process's memory as the kernel lists it, and writes to the parts that are read-only.
#pragma once

#include "codemap/Region.h"

#include <vector>

namespace weft::codemap {

struct Mapping {
  Range range;
  int protection;
  std::uint64_t inode;
  std::string path;
  bool deleted; // the path now names another file, or none
};

// Sorted and disjoint. Empty without /proc. The list may stop at `end`, which makes it short for
// a library that has just been loaded: the kernel puts new mappings below the old.
std::vector<Mapping> readMappings(std::uint64_t end = UINT64_MAX);

// Nothing else may change the protection of that memory meanwhile. Sets errno if it fails.
bool overwrite(std::span<const Mapping> mappings, void *target, const void *bytes,
               std::size_t size);

} // namespace weft::codemap
