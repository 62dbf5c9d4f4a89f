// Finds the separate files that hold a binary's debug information.
#pragma once

#include "codemap/ElfFile.h"
#include "codemap/Problems.h"

namespace weft::codemap {

// Tries `chosenPath` alone if it is set, or else the places where GDB looks. Returns null if there
// is no file of the same build, with a fault if there was a file of another.
std::unique_ptr<ElfFile> findDebugFile(const ElfFile &binary, const std::string &chosenPath,
                                       Problems &problems);

// The file to which dwz moved some of `dwarf`. Null if there is none, with a fault if there should be.
std::unique_ptr<ElfFile> findSharedFile(const ElfFile &dwarf, Problems &problems);

} // namespace weft::codemap
