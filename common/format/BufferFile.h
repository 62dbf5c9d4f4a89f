// The hidden file beside an unfinished trace that holds its process's raw buffers. The process maps
// this file and not the trace, so nothing that happens to the trace can fault it.
#pragma once

#include "common/format/RawEvent.h"

namespace weft::format {

inline constexpr char BufferFileMagic[8] = {'W', 'E', 'F', 'T', 'B', 'U', 'F', 'S'};

// The file is an array of BufferBytes places. Place 0 starts with this, and the rest are RawBuffers.
struct BufferFileHeader {
  char magic[8];
  std::uint64_t token; // as the trace gives it
  // These three count until the trace is finished. Either side may write them, atomically.
  std::uint64_t lostEvents;
  std::uint32_t lossReason;
  // What the process has said that it is about to do. The writer may not live to record it.
  Ending ending;
};

// Two locks (flock, exclusive) tell who is still at work:
//   the buffer file's lasts while the process has it mapped, so until it ends or calls exec;
//   the trace's lasts until the writer has finished it.

} // namespace weft::format
