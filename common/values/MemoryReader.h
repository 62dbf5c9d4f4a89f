// Reads the program's memory at addresses that may be anything, without ever faulting.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft {

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  bool holds(std::uintptr_t address, std::size_t size) const {
    return address >= begin && address < end && size <= end - address;
  }
};

// What stays readable for as long as a binary is loaded.
struct BinaryConstants {
  AddressRange literals, vtables;
};

// Copies from one page that may not be readable, as only the kernel can. False if it is not.
using CheckedCopy = bool (*)(void *to, std::uintptr_t from, std::size_t size);

// For one capture: it remembers what it has read, and the program may change that afterwards.
class MemoryReader {
public:
  // No page is smaller.
  static constexpr std::size_t PageBytes = 4096;

  explicit MemoryReader(CheckedCopy copy) : copy_(copy) {}

  // Memory that is sure to be readable, and so needs no system call.
  AddressRange stack, object;
  BinaryConstants constants;

  // Returns how many bytes could be read before the first that could not.
  std::size_t read(void *to, std::uintptr_t from, std::size_t size);

  template <class T> bool read(T &to, std::uintptr_t from) {
    return read(&to, from, sizeof to) == sizeof to;
  }

  // As the object's vtable tells it. Zero if it has no sound one.
  std::size_t distanceFromCompleteObject(std::uintptr_t object);

private:
  // A system call costs the same for a field as for its whole object. Two windows let an object
  // stay while what it points to comes and goes.
  struct Window {
    AddressRange range;
    std::array<std::uint8_t, 256> bytes;
  };

  std::size_t readSome(void *to, std::uintptr_t from, std::size_t size);

  CheckedCopy copy_;
  std::array<Window, 2> windows_;
  unsigned lastUsed_ = 0;
};

} // namespace weft
