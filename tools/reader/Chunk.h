// Loads a chunk and turns its columns into events. Nothing else reads the columns' bytes.
#pragma once

#include "tools/reader/Blocks.h"
#include "tools/reader/Clock.h"
#include "tools/reader/FunctionTable.h"

#include <array>
#include <cstring>
#include <utility>

namespace weft::reader {

// A chunk with more events, or a stack with more calls, is refused.
constexpr std::size_t MaxChunkEvents = 1U << 22;
constexpr std::size_t MaxDepth = 1U << 22;

struct ChunkColumns {
  // After each column comes what looks like the start of a long number, so short ones can be read
  // without looking for the column's end first.
  static constexpr std::uint8_t Padding[] = {0x80, 0x80, 0x80};

  format::ChunkHeader header{};
  std::array<Bytes, format::ColumnCount> columns;

  // Sizes the column as the header says, and returns the part to fill.
  std::span<std::uint8_t> prepare(format::Column column);
  std::span<const std::uint8_t> operator[](format::Column column) const {
    return {columns[column].data(), header.rawSize[column]};
  }
};

// Where a chunk is, and what its header claims.
struct ChunkEntry {
  BlockPlace place;
  std::uint64_t firstTick, lastTick;
  std::uint32_t sequence, depth, calls, readings;
  bool switchesStacks, hasData, endsSwitchedAway;
  // Instead of a place, for a chunk that was made from a raw buffer.
  std::unique_ptr<const ChunkColumns> recovered;

  static ChunkEntry of(const format::ChunkHeader &header, const BlockPlace &place);
};

struct DecodedChunk {
  struct OpenCall {
    std::uint32_t function;
    std::uint64_t start;
  };

  format::ChunkHeader header{};
  std::uint64_t firstTime = 0, lastTime = 0;
  std::vector<OpenCall> openCalls;
  EventBuffer events;
  // One for each Suspend and Resume, and one for each event with data.
  std::vector<std::uint64_t> places;
  std::vector<std::string_view> attachments;

  Bytes payload;
  ChunkColumns storage;
};

// The chunk with its columns in memory, for when the file may change. Nothing if it is damaged.
std::optional<ChunkEntry> copyChunk(const File &file, const BlockPlace &place);

// These return false for a chunk that is damaged.

// Gives times in nanoseconds, estimated where need be, and functions as indexes. The events are
// known to close no more calls than are listed as open.
bool decodeChunk(const File &file, const ChunkEntry &entry, const FunctionIds &ids,
                 const Clock &clock, DecodedChunk &chunk);
// Gives ticks and function ids as they are in the file.
bool decodeChunkRaw(const File &file, const ChunkEntry &entry, DecodedChunk &chunk);

// The numbers in one column, or none. It is cheap because it skips the checksum, so it only serves
// to choose chunks, or after decoding.
std::vector<std::uint64_t> peekColumn(const File &file, const ChunkEntry &entry,
                                      format::Column column);

} // namespace weft::reader
