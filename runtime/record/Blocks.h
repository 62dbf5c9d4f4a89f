// Turns what the recorder knows into blocks of a file, on the writer thread. An int result is zero
// or an error number.
#pragma once

#include "common/format/BlockBuilder.h"
#include "runtime/record/ThreadLog.h"
#include "runtime/record/Timing.h"
#include "runtime/record/TraceFile.h"

namespace weft {

using EventRuns = std::span<const std::span<const RawEvent>>;

// The most buffers that go into one chunk.
constexpr std::size_t BuffersPerChunk = 16;

// What every file of this process starts with. A forked child inherits it.
struct Preamble {
  format::ProcessHeader process{};
  Array<char> texts;
  format::BlockBuilder functions;
};

// A copy of the events that a log holds, which its thread may go on changing.
struct LogCopy {
  format::ChunkHeader chunk{}; // the thread, and the numbers and flags for its last chunk
  Array<RawEvent> events;
  Array<std::size_t> bufferEnds;

  void takeFrom(ThreadLog &log);
};

class BlockWriter {
public:
  // All of the preamble but the names.
  int writeProcess(TraceFile &file, const Preamble &preamble, std::uint32_t snapshot);
  int writeClock(TraceFile &file, const format::ClockSample &sample = sampleClock());
  // `header` has the thread, the sequence numbers and the flags.
  int writeChunk(TraceFile &file, format::ThreadHistory &history, EventRuns runs,
                 const format::ChunkHeader &header);
  int writeCopy(TraceFile &file, format::ThreadHistory &history, const LogCopy &copy);

private:
  int flush(TraceFile &file);

  format::BlockBuilder builder_;
  format::EncodedChunk chunk_{};
};

} // namespace weft
