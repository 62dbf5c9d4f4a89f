// The symbols that loaded binaries export. Unlike dlsym, this neither allocates nor waits for a
// thread that is loading a library.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

struct dl_phdr_info;

namespace weft::platform {

struct ExportName {
  explicit ExportName(const char *symbol);

  const char *text;
  std::uint32_t hash;
};

// Valid while its binary stays loaded. One without a GNU hash table seems to export nothing.
struct ExportTable {
  std::uintptr_t begin, end; // of the whole binary
  std::uintptr_t bias;       // what loading added to its addresses
  const void *dynamicSection;
  const std::uint32_t *hashes;
  const void *symbols;
  const char *names;

  bool holds(const void *address) const {
    return reinterpret_cast<std::uintptr_t>(address) - begin < end - begin;
  }
  bool defines(const ExportName &name) const { return find(name) != 0; }
  // The address of a plain symbol, or zero.
  std::uintptr_t find(const ExportName &name) const;

  // An entry of the dynamic section, or zero.
  std::uintptr_t number(long tag) const;
  const void *address(long tag) const;
};

ExportTable exportTableOf(const dl_phdr_info &binary);
// An empty one if no binary is there.
ExportTable exportTableAt(const void *address);

// The first definition in the binaries that can be listed, or zero.
std::uintptr_t findExport(const char *symbol);

// Those of the first binaries to be loaded. If they came with the program, that is the order of
// search.
void appendExportTables(std::size_t count, Array<ExportTable> &tables);

} // namespace weft::platform
