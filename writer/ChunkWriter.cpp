#include "writer/ChunkWriter.h"

namespace weft::writer {
namespace {

// Twice what a reader accepts. Beyond it the events are garbage, and must not use up our memory.
constexpr std::size_t MaxOpenCalls = 8 << 20;

} // namespace

int ChunkWriter::encodeChunk(ThreadProgress &progress, Buffers &buffers, bool areFull) {
  std::uint32_t sequence = buffers[0]->header.sequence;
  // The thread skips a number where it had to drop events, and so do its chunks.
  if (progress.chunks != 0 && sequence != progress.nextBuffer) {
    progress.history = {.lastTick = progress.history.lastTick};
    ++progress.chunks;
  }
  std::span<const format::RawSlot> runs[MaxBuffersPerChunk];
  std::size_t count = 0;
  for (; count < std::min(buffers.size(), MaxBuffersPerChunk) &&
         (count == 0 || buffers[count]->header.sequence == sequence);
       ++count, ++sequence) {
    const format::RawBuffer &buffer = *buffers[count];
    runs[count] = areFull && !buffer.header.endsThread ? buffer.slots : buffer.written();
  }
  const format::BufferHeader &last = buffers[count - 1]->header;
  chunk_.header = {.thread = last.thread,
                   .sequence = progress.chunks,
                   .nextBuffer = sequence,
                   .flags = last.endsThread ? std::uint32_t{format::ThreadEnded} : 0U};
  if (progress.history.stack.calls().size() > MaxOpenCalls ||
      !format::encodeChunk(progress.history, {runs, count}, chunk_))
    return ENOMEM;
  builder_.clear();
  builder_.addChunk(chunk_);
  if (builder_.failed())
    return ENOMEM;
  ++progress.chunks;
  progress.nextBuffer = sequence;
  buffers = buffers.subspan(count);
  return 0;
}

int ChunkWriter::writeChunk(TraceFile &file, ThreadProgress &progress, Buffers &buffers,
                            bool areFull) {
  if (const int failure = encodeChunk(progress, buffers, areFull))
    return failure;
  const int failure = file.append(builder_.bytes(), chunk_.header.calls);
  if (failure)
    progress.heldBack.append(builder_.bytes());
  return failure;
}

int ChunkWriter::writeRest(TraceFile &file, ThreadProgress &progress, Buffers buffers) {
  int failure = progress.heldBack.failed() ? ENOMEM : file.append(progress.heldBack.span());
  while (!buffers.empty() && buffers[0]->header.sequence < progress.nextBuffer)
    buffers = buffers.subspan(1);
  while (!buffers.empty() && !failure)
    failure = writeChunk(file, progress, buffers, /*areFull=*/false);
  return failure;
}

} // namespace weft::writer
