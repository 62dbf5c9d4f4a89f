// Finds the binary that holds an address, with no lock and no allocation.
//
// glibc does that since 2.35. Elsewhere the runtime keeps a table of its own. It has the binaries
// that came with the program, the runtime itself, and each woven library from its first constructor
// to its last destructor. Other libraries from dlopen are not found.
#pragma once

#include "runtime/platform/CLibrary.h"

namespace weft::platform {

// The binary must stay loaded meanwhile.
Mapped lookUpBinary(const void *address);

// In a static executable that has no list, it is a stand-in.
const link_map *programMap();

// It has no segments if the loader has not finished with the binary, or if its headers are not mapped.
dl_phdr_info imageOf(const link_map &map);
dl_phdr_info imageOf(const Mapped &binary);

// The last of the binaries from `first` to `last` and all that those need. The loader's list must be
// safe to walk that far.
const link_map *lastNeeded(const link_map *first, const link_map *last);
// The binaries that came with the program start the list, and end with this one.
const link_map *lastWithProgram();

// For the constructor and the destructor of the binary that holds `address`.
void rememberMapped(const void *address);
void forgetMapped(const link_map *map);

} // namespace weft::platform
