// Reads the program's memory at addresses that may be anything, without ever faulting.
//
// What is not sure to be readable is copied by the kernel, a window at a time. A system call costs
// much more than a second window in it, so reads can be deferred: they fail for now, and fetch()
// then copies all that they asked for at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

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

// Within one page.
struct MemoryCopy {
  void *to;
  std::uintptr_t from;
  std::size_t size;
};

class MemorySource {
public:
  static constexpr std::size_t MaxCopies = 6;

  // Makes the copies in order, and returns how many came before the first that is not readable.
  virtual std::size_t copy(std::span<const MemoryCopy> copies) = 0;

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

  // From now on, a read that needs the kernel fails until after the next fetch().
  void defer() { defers_ = true; }
  // Whether any read was deferred, so that the caller must start again.
  bool fetch();
  // For a step that must not be repeated. False if a read has been deferred; else none will be.
  bool stopDeferring() { return !(defers_ = fetched_ != used_); }

private:
  // The default max-text=, and the character that tells whether a text goes on.
  static constexpr std::size_t WindowBytes = 256 + 8;

  struct Window {
    AddressRange range;
    bool isReadable;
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
  void fill(std::span<Window> windows);

  MemorySource &source_;
  View view_;
  bool defers_ = false;
  // The windows from `fetched_` to `used_` are deferred. Once all are used, the oldest is reused.
  std::size_t fetched_ = 0, used_ = 0, oldest_ = 0;
  std::array<Window, MemorySource::MaxCopies> windows_;
};

} // namespace weft
