// One trace file as it is written. Only the writer thread, which has the descriptors, may use it.
// An int result is zero or an error number.
#pragma once

#include "common/format/RawEvent.h"

#include <string_view>

namespace weft {

class TraceFile {
public:
  static constexpr std::size_t MaxNameBytes = 256;

  // A part of the file that is mapped into memory: its header, or a Buffers block.
  struct Mapping {
    const Mapping *earlier;
    void *memory;
    std::size_t bytes;
    std::uint64_t blockBegin, blockEnd;
  };

  // Creates STEM.weft, or else STEM.2.weft and so on.
  int create(int directory, std::string_view stem, bool isRing);
  // Adds all the blocks or none.
  int append(std::span<const std::uint8_t> blocks);
  // Adds zero-filled buffers, which have their space on disk, and maps them.
  int addBuffers(std::size_t count, std::span<format::RawBuffer> &buffers);
  // Marks the file finished, and rewrites it without its buffers if it can.
  int finish();
  // Deletes the file, unless its name has gone to another.
  void remove();
  void close();

  // Any thread may use these. The header is the file's own once it has been mapped.
  int mapHeader();
  format::FileHeader &header() { return mappedHeader_ ? *mappedHeader_ : unmappedHeader_; }
  const Mapping *mappings() const { return __atomic_load_n(&mappings_, __ATOMIC_ACQUIRE); }
  const char *name() const { return name_; }

private:
  void *map(std::uint64_t offset, std::size_t bytes, std::uint64_t blockBegin);
  bool stillHasItsName() const;
  int markFinished(int descriptor, std::uint64_t size);
  int copyWithoutBuffers(int copy, std::uint64_t &size) const;
  void compact();

  int directory_ = -1;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
  std::uint64_t inode_ = 0;
  format::FileHeader *mappedHeader_ = nullptr;
  format::FileHeader unmappedHeader_{};
  const Mapping *mappings_ = nullptr; // the latest
  char name_[MaxNameBytes] = {};
};

} // namespace weft
