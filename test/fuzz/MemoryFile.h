// Gives a fuzzer's input a path.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace weft::fuzz {

// There is one file, so this replaces what it held.
inline std::string pathOfFileWith(std::span<const std::uint8_t> bytes) {
  static const int descriptor = memfd_create("trace", 0);
  if (pwrite(descriptor, bytes.data(), bytes.size(), 0) != std::ssize(bytes) ||
      ftruncate(descriptor, std::ssize(bytes)) != 0)
    std::abort();
  return "/proc/self/fd/" + std::to_string(descriptor);
}

} // namespace weft::fuzz
