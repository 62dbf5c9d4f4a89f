// Reads the program's memory at addresses that may be anything, without ever faulting.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft {

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  bool holds(std::uintptr_t address) const { return address - begin < end - begin; }
};

// What stays readable for as long as a binary is loaded.
struct BinaryConstants {
  AddressRange literals, vtables;
};

// The two ways to a page that may not be readable.
class MemorySource {
public:
  // The quick way: true if the page can be read directly, from now until releasePages().
  virtual bool holdPage(std::uintptr_t page) = 0;
  virtual void releasePages() = 0;
  // The sure way, within one page. False if it is not readable.
  virtual bool copy(void *to, std::uintptr_t from, std::size_t size) = 0;

protected:
  ~MemorySource() = default;
};

// For one capture: it remembers what it has read, and the program may change that afterwards.
class MemoryReader {
public:
  // No page is smaller.
  static constexpr std::size_t PageBytes = 4096;

  explicit MemoryReader(MemorySource &source) : source_(source) {}
  MemoryReader(const MemoryReader &) = delete;
  MemoryReader &operator=(const MemoryReader &) = delete;
  ~MemoryReader() { releasePages(); }

  // Memory that is sure to be readable, and so needs no system call.
  AddressRange stack, object;
  BinaryConstants constants;

  // Returns how many bytes could be read before the first that could not.
  std::size_t read(void *to, std::uintptr_t from, std::size_t size) {
    return view_.range.holds(from) && size <= view_.range.end - from
               ? copyFromView(to, from, size)
               : readElsewhere(to, from, size);
  }

  template <class T> bool read(T &to, std::uintptr_t from) {
    return read(&to, from, sizeof to) == sizeof to;
  }

  bool isReadable(std::uintptr_t address) { return view_.range.holds(address) || look(address); }

  // An unsigned one, of up to 8 bytes.
  bool readNumber(std::uint64_t &to, std::uintptr_t from, std::size_t size) {
    to = 0;
    return size <= sizeof to && read(&to, from, size) == size;
  }

  // As the object's vtable tells it. Zero if it has no sound one.
  std::size_t distanceFromCompleteObject(std::uintptr_t object);

  // This must come before any of the program's code runs, since that may unmap them.
  void releasePages();

private:
  static constexpr std::size_t WindowBytes = 256;

  // A system call costs the same for a field as for its whole object. Two windows let an object
  // stay while what it points to comes and goes.
  struct Window {
    AddressRange range;
    std::array<std::uint8_t, WindowBytes> bytes;
  };

  // Where the latest bytes that were read can be found.
  struct View {
    AddressRange range;
    std::uintptr_t displacement = 0;
  };

  // Not memcpy, which sanitizers replace: they would report padding, poisoned bytes and races.
  __attribute__((no_sanitize("address", "thread"))) std::size_t
  copyFromView(void *to, std::uintptr_t from, std::size_t size) const {
    using Word [[gnu::may_alias, gnu::aligned(1)]] = std::uint64_t;
    using Half [[gnu::may_alias, gnu::aligned(1)]] = std::uint32_t;
    auto *out = static_cast<std::uint8_t *>(to);
    const auto *in = reinterpret_cast<const volatile std::uint8_t *>(from + view_.displacement);
    std::size_t done = 0;
    for (; size - done >= sizeof(Word); done += sizeof(Word))
      *reinterpret_cast<Word *>(out + done) = *reinterpret_cast<const volatile Word *>(in + done);
    if (size - done >= sizeof(Half)) {
      *reinterpret_cast<Half *>(out + done) = *reinterpret_cast<const volatile Half *>(in + done);
      done += sizeof(Half);
    }
    for (; done < size; ++done)
      out[done] = in[done];
    return size;
  }

  std::size_t readElsewhere(void *to, std::uintptr_t from, std::size_t size);
  // Each makes the view hold the address, if it can.
  bool look(std::uintptr_t address) { return lookDirectly(address) || lookThroughWindow(address); }
  bool lookDirectly(std::uintptr_t address);
  bool lookThroughWindow(std::uintptr_t address);

  MemorySource &source_;
  View view_;
  std::array<std::uintptr_t, 4> heldPages_ = {}; // the latest
  unsigned pagesHeld_ = 0;
  unsigned lastUsed_ = 0;
  std::array<Window, 2> windows_;
};

} // namespace weft
