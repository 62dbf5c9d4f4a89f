// Reading this process's memory where it may not be readable.
#pragma once

#include "common/values/MemoryReader.h"

namespace weft::platform {

// The kernel does the copy, so a bad address is an error and not a fault. Device memory is refused.
bool copyIfReadable(void *to, std::uintptr_t from, std::size_t size);

// Given the address of one of the binary's literals.
BinaryConstants constantsOfBinaryAt(const void *address);

} // namespace weft::platform
