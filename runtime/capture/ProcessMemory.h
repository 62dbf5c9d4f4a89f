// Reading this process's memory where it may not be readable.
#pragma once

#include "runtime/capture/MemoryReader.h"
#include "runtime/capture/SteadyMemory.h"

namespace weft::platform {

// It is safe in a signal handler, and keeps errno.
class ProcessMemory final : public MemorySource {
public:
  // A caller that knows its thread's id spares each copy a system call.
  explicit ProcessMemory(std::uint32_t thread = 0) : thread_(thread) {}

  bool holdPage(std::uintptr_t page) override { return steady_.hold(page); }
  void releasePages() override { steady_.release(); }
  // The kernel does the copy, so a bad address is an error and not a fault. Device memory is refused.
  bool copy(void *to, std::uintptr_t from, std::size_t size) override;

private:
  std::uint32_t thread_;
  SteadyPages steady_;
};

// Given the address of one of the binary's literals.
BinaryConstants constantsOfBinaryAt(const void *address);

} // namespace weft::platform
