// Mutates traces for libFuzzer. Changed bytes would never get past a checksum or zstd, so it takes a
// trace apart, changes one part and puts it together again. Every input is thus a plain trace file.
#include "common/format/BlockBuilder.h"
#include "test/fuzz/MemoryFile.h"
#include "tools/reader/Recovery.h"

#include <algorithm>
#include <cstring>
#include <random>

#include <zstd.h>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t *data, std::size_t size, std::size_t maxSize);

namespace weft::fuzz {
namespace {

using namespace format;
using reader::Bytes;

// A chunk's parts are its header and its columns. Each raw buffer is a block, without its zeros.
struct LooseBlock {
  BlockType type;
  std::vector<Bytes> parts;
};

void append(Bytes &bytes, std::span<const std::uint8_t> more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

template <class T> T objectIn(const Bytes &bytes) {
  T object{};
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof object),
              reinterpret_cast<std::uint8_t *>(&object));
  return object;
}

Bytes packed(const Bytes &bytes) {
  Bytes frame(bytes.empty() ? 0 : ZSTD_compressBound(bytes.size()));
  if (!bytes.empty())
    frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), -1));
  return frame;
}

class LooseTrace {
public:
  LooseTrace(const reader::File &file, unsigned seed) : random_(seed), header_(sizeof(FileHeader)) {
    file.read(0, header_);
    reader::BlockScanner scanner(file);
    while (const auto block = scanner.next(file.size())) {
      Bytes payload(std::min<std::size_t>(block->place.size, file.size()));
      payload.resize(file.read(block->place.offset, payload));
      if (block->type == BlockType::Buffers)
        takeBuffers(payload, -block->place.offset % 4096);
      else if (block->type == BlockType::Chunk)
        takeChunk(payload);
      else if (block->type == BlockType::Functions)
        blocks_.push_back({block->type, {reader::decompress(payload).value_or(Bytes())}});
      else
        blocks_.push_back({block->type, {payload}});
    }
  }

  void mutate() {
    if (blocks_.empty() || below(50) == 0)
      return mutateBytes(header_, /*keepsSize=*/true);
    const auto chosen = blocks_.begin() + static_cast<std::ptrdiff_t>(below(blocks_.size()));
    const std::size_t choice = below(24), part = below(chosen->parts.size());
    if (choice == 0)
      blocks_.erase(chosen);
    else if (choice == 1 && blocks_.size() < 40)
      blocks_.push_back(LooseBlock(*chosen));
    else if (choice < 5 && chosen->type == BlockType::Buffers && blocks_.size() < 40)
      encodeStart(*chosen);
    else
      mutateBytes(chosen->parts[part], below(2) == 0);
  }

  Bytes file() {
    Bytes file = header_;
    file.resize(sizeof(FileHeader));
    for (const LooseBlock &block : blocks_) {
      Bytes payload = block.parts[0];
      if (block.type == BlockType::Functions) {
        payload = packed(payload);
      } else if (block.type == BlockType::Chunk) {
        payload = chunkPayload(block);
      } else if (block.type == BlockType::Buffers) {
        payload.resize(BufferBytes);
        payload.insert(payload.begin(), -(file.size() + sizeof(BlockHeader)) % 4096, 0);
      }
      BlockHeader header{BlockMarker, block.type, static_cast<std::uint32_t>(payload.size()),
                         checksum(payload)};
      header.headerChecksum = headerChecksum(header);
      append(file, bytesOf(header));
      append(file, payload);
    }
    // The reader takes what a buffer lacks for zeros, and small inputs run much faster.
    if (!blocks_.empty() && blocks_.back().type == BlockType::Buffers && below(10) != 0)
      file.resize(file.size() - BufferBytes +
                  std::min(blocks_.back().parts[0].size(), BufferBytes));
    if (below(20) == 0)
      mutateBytes(file, /*keepsSize=*/false);
    return file;
  }

private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  static void mutateBytes(Bytes &bytes, bool keepsSize) {
    const std::size_t size = bytes.size();
    bytes.resize(keepsSize && size != 0 ? size : size + 64);
    const std::size_t changed = LLVMFuzzerMutate(bytes.data(), size, bytes.size());
    bytes.resize(keepsSize ? size : changed);
  }

  void takeBuffers(const Bytes &payload, std::size_t padding) {
    static const Bytes zeros(256);
    for (std::size_t at = padding; at < payload.size(); at += BufferBytes) {
      Bytes buffer;
      for (auto rest = std::span(payload).subspan(at, std::min(BufferBytes, payload.size() - at));
           rest.size() >= 256 && std::memcmp(rest.data(), zeros.data(), 256) != 0;
           rest = rest.subspan(256))
        append(buffer, rest.first(256));
      if (objectIn<BufferHeader>(buffer).thread.number != 0)
        blocks_.push_back({BlockType::Buffers, {buffer}});
    }
  }

  void takeChunk(const Bytes &payload) {
    const auto header = objectIn<ChunkHeader>(payload);
    auto rest = std::span(payload).subspan(std::min(payload.size(), sizeof header));
    LooseBlock &block = blocks_.emplace_back(LooseBlock{BlockType::Chunk, {Bytes()}});
    append(block.parts[0], bytesOf(header));
    for (const std::size_t size : header.storedSize) {
      const auto frame = rest.first(std::min(size, rest.size()));
      block.parts.push_back(reader::decompress(frame).value_or(Bytes()));
      rest = rest.subspan(frame.size());
    }
  }

  static Bytes chunkPayload(const LooseBlock &block) {
    auto header = objectIn<ChunkHeader>(block.parts[0]);
    Bytes payload(sizeof header);
    for (std::size_t column = 0; column < ColumnCount; ++column) {
      const Bytes frame = packed(block.parts[column + 1]);
      header.rawSize[column] = block.parts[column + 1].size();
      header.storedSize[column] = frame.size();
      append(payload, frame);
    }
    std::ranges::copy(bytesOf(header), payload.begin());
    return payload;
  }

  // Turns a buffer's first events into a few chunks, which a real thread needs a long run to get.
  void encodeStart(LooseBlock &block) {
    Bytes &bytes = block.parts[0];
    if (bytes.size() <= sizeof(BufferHeader))
      return;
    const auto buffer = objectIn<BufferHeader>(bytes);
    std::vector<RawEvent> events((bytes.size() - sizeof buffer) / sizeof(RawEvent) + 1);
    std::memcpy(events.data(), &bytes[sizeof buffer], bytes.size() - sizeof buffer);
    std::vector<std::span<const RawEvent>> runs;
    std::size_t used = 0;
    for (std::size_t count = 1 + below(5); count > 0; --count)
      used += runs.emplace_back(events.data() + used, below((events.size() - used) / 2 + 1)).size();
    const auto first = bytes.begin() + sizeof buffer;
    bytes.erase(first, first + static_cast<std::ptrdiff_t>(used * sizeof(RawEvent)));

    ThreadHistory history;
    for (std::uint32_t sequence = 0; const auto &run : runs) {
      EncodedChunk chunk{};
      const std::vector<RawSlot> slots =
          reader::fromVersion1({reinterpret_cast<const RawSlot *>(run.data()), 2 * run.size()});
      const std::span converted(slots);
      encodeChunk(history, {&converted, 1}, chunk);
      chunk.header.thread = buffer.thread;
      chunk.header.sequence = sequence++;
      chunk.header.nextBuffer = buffer.sequence;
      LooseBlock &added = blocks_.emplace_back(LooseBlock{BlockType::Chunk, {Bytes()}});
      append(added.parts[0], bytesOf(chunk.header));
      for (const Array<std::uint8_t> &column : chunk.columns)
        added.parts.emplace_back(column.begin(), column.end());
    }
  }

  std::mt19937 random_;
  Bytes header_;
  std::vector<LooseBlock> blocks_;
};

} // namespace
} // namespace weft::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t *data, std::size_t size,
                                               std::size_t maxSize, unsigned seed) {
  weft::fuzz::LooseTrace trace(weft::reader::File(weft::fuzz::pathOfFileWith({data, size})), seed);
  for (unsigned count = 0; count <= seed % 3; ++count)
    trace.mutate();
  const weft::reader::Bytes file = trace.file();
  return std::copy_n(file.begin(), std::min(file.size(), maxSize), data) - data;
}
