// Turns one thread's raw events into the columns of chunks. The recorder does this in the
// background, and the reader does it for the buffers that a dead process left.
#pragma once

#include "common/format/RawEvent.h"
#include "common/format/ShadowStack.h"
#include "common/support/Array.h"

#include <array>

namespace weft::format {

using Columns = std::array<Array<std::uint8_t>, ColumnCount>;

// What carries over from one of a thread's chunks to the next.
struct ThreadHistory {
  ShadowStack stack;
  std::uint64_t lastTick = 0;
};

struct EncodedChunk {
  // Has the ticks, calls, depth, rawSize and SwitchedAway. The rest is the caller's to fill in.
  ChunkHeader header;
  Columns columns;
};

// Encodes `runs`, in order, as one chunk, reusing its memory. Any bytes are acceptable as slots;
// Empty ones are skipped. False if memory ran out.
bool encodeChunk(ThreadHistory &history, std::span<const std::span<const RawSlot>> runs,
                 EncodedChunk &chunk);

} // namespace weft::format
