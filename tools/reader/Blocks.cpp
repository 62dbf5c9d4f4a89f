#include "tools/reader/Blocks.h"

#include <cstring>
#include <memory>

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

namespace weft::reader {
namespace {

using namespace format;

std::size_t decompressInto(std::span<const std::uint8_t> frame, std::span<std::uint8_t> out) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  if (!context)
    throw std::bad_alloc();
  return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), frame.data(), frame.size());
}

} // namespace

std::optional<Block> BlockScanner::blockAt(std::uint64_t offset) const {
  std::uint8_t bytes[sizeof(BlockHeader) + sizeof(ChunkHeader)] = {};
  if (file_.read(offset, bytes) < sizeof(BlockHeader))
    return {};
  BlockHeader header;
  std::memcpy(&header, bytes, sizeof header);
  if (header.marker != BlockMarker || header.headerChecksum != headerChecksum(header) ||
      header.size > MaxBlockBytes)
    return {};
  Block block{header.type, {offset + sizeof header, header.size, header.payloadChecksum}, {}};
  std::memcpy(&block.chunk, bytes + sizeof header, sizeof block.chunk);
  return block;
}

std::optional<Block> BlockScanner::search(std::uint64_t from, std::uint64_t fileSize) const {
  std::uint8_t window[8192];
  while (from + sizeof(BlockHeader) <= fileSize) {
    const std::size_t size = file_.read(from, window);
    if (size < sizeof(BlockHeader))
      break;
    const std::uint8_t *const end = window + size;
    for (const std::uint8_t *next = window;; ++next) {
      next = static_cast<const std::uint8_t *>(
          memmem(next, end - next, &BlockMarker, sizeof BlockMarker));
      if (!next)
        break;
      if (auto block = blockAt(from + (next - window)))
        return block;
    }
    from += size - (sizeof BlockMarker - 1);
  }
  return {};
}

std::optional<Block> BlockScanner::next(std::uint64_t fileSize) {
  std::optional<Block> block;
  if (offset_ + sizeof(BlockHeader) <= fileSize)
    block = blockAt(offset_);
  if (!block && offset_ != fileSize) {
    // If bytes were cut out of the previous block, this one starts before it seems to end.
    const bool looksBack = looksBackLeft_ > 0;
    looksBackLeft_ -= looksBack;
    block = search(looksBack ? previousPayload_ : offset_, fileSize);
    if (block && block->place.offset - sizeof(BlockHeader) > offset_)
      skipped_.push_back({offset_, block->place.offset - sizeof(BlockHeader)});
  }
  if (block) {
    offset_ = block->place.end();
    previousPayload_ = block->type == BlockType::Buffers ? offset_ : block->place.offset;
  }
  return block;
}

bool readPayload(const File &file, const BlockPlace &place, Bytes &payload) {
  // A size that the file does not bear out must not cost memory.
  if (place.size > payload.capacity() && place.end() > file.size())
    return false;
  payload.resize(place.size);
  return file.read(place.offset, payload) == place.size && checksum(payload) == place.checksum;
}

bool decompress(std::span<const std::uint8_t> frame, std::span<std::uint8_t> out) {
  return out.empty() ? frame.empty() : decompressInto(frame, out) == out.size();
}

std::optional<Bytes> decompress(std::span<const std::uint8_t> frame) {
  const std::uint64_t bound = ZSTD_decompressBound(frame.data(), frame.size());
  if (bound == ZSTD_CONTENTSIZE_ERROR)
    return {};
  const std::size_t room = std::min<std::uint64_t>(bound, MaxBlockBytes);
  const auto out = std::make_unique_for_overwrite<std::uint8_t[]>(room);
  const std::size_t size = decompressInto(frame, {out.get(), room});
  return ZSTD_isError(size) ? std::nullopt : std::optional(Bytes(out.get(), out.get() + size));
}

} // namespace weft::reader
