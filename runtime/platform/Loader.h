// What the dynamic loader knows of the binaries in this process. None of it allocates.
#pragma once

#include <cstdint>
#include <link.h>
#include <span>

namespace weft::platform {

// Visits the binaries in the order of loading, for as long as `visit` returns true.
template <class Visit> void forEachBinary(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info *binary, std::size_t,
                     void *visit) { return (*static_cast<Visit *>(visit))(*binary) ? 0 : 1; },
                  &visit);
}

inline auto segmentsOf(const dl_phdr_info &binary) {
  return std::span(binary.dlpi_phdr, binary.dlpi_phnum);
}

// Empty for the main program, and null if no binary is there.
const char *pathOfBinaryAt(const void *address);

std::size_t countLoadedBinaries();
// With those that have been unloaded since.
std::uint64_t countLoads();

} // namespace weft::platform
