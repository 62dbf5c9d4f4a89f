// Finds the blocks of a trace file from their headers alone, stepping over damage.
#pragma once

#include "common/format/Format.h"
#include "tools/reader/File.h"

#include <optional>
#include <vector>

namespace weft::reader {

using Bytes = std::vector<std::uint8_t>;

struct BlockPlace {
  std::uint64_t offset = 0; // of the payload
  std::uint32_t size = 0;
  std::uint32_t checksum = 0;

  std::uint64_t end() const { return offset + size; }
};

struct Block {
  format::BlockType type;
  BlockPlace place;
  // The start of the payload, which no checksum has vouched for yet.
  format::ChunkHeader chunk;
};

struct ByteRange {
  std::uint64_t begin, end;
};

class BlockScanner {
public:
  explicit BlockScanner(const File &file, std::uint64_t start = sizeof(format::FileHeader))
      : file_(file), offset_(start) {}

  // The next block whose header lies before `fileSize`. Its payload may be cut short. After the
  // last, a larger size finds those that were written since.
  std::optional<Block> next(std::uint64_t fileSize);

  // Stretches between blocks that were not blocks.
  const std::vector<ByteRange> &skipped() const { return skipped_; }
  // Where the next block should start.
  std::uint64_t offset() const { return offset_; }

private:
  std::optional<Block> blockAt(std::uint64_t offset) const;
  std::optional<Block> search(std::uint64_t from, std::uint64_t fileSize) const;

  const File &file_;
  std::uint64_t offset_;
  std::uint64_t previousPayload_ = offset_;
  // Each look back can make the reader go over the same bytes again.
  unsigned looksBackLeft_ = 64;
  std::vector<ByteRange> skipped_;
};

// False if the payload is cut short or fails its checksum.
bool readPayload(const File &file, const BlockPlace &place, Bytes &payload);

// Decompresses one zstd frame that must fill `out` exactly.
bool decompress(std::span<const std::uint8_t> frame, std::span<std::uint8_t> out);
// For a frame whose size the trace does not give.
std::optional<Bytes> decompress(std::span<const std::uint8_t> frame);

} // namespace weft::reader
