// Reading this process's memory where it may not be readable.
#pragma once

#include "runtime/capture/MemoryReader.h"

namespace weft::platform {

// It is safe in a signal handler, and keeps errno.
class ProcessMemory final : public MemorySource {
public:
  // A caller that knows its thread's id spares each copy a system call.
  explicit ProcessMemory(std::uint32_t thread = 0) : thread_(thread) {}

  // The kernel does the copy, so a bad address is an error and not a fault.
  std::size_t copy(std::span<const MemoryCopy> copies) override;

private:
  std::uint32_t thread_;
};

// Given the address of one of the binary's literals.
BinaryConstants constantsOfBinaryAt(const void *address);

} // namespace weft::platform
