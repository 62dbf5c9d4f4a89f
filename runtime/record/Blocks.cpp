#include "runtime/record/Blocks.h"

#include <cerrno>

namespace weft {

void LogCopy::takeFrom(ThreadLog &log) {
  const Lock lock(log.mutex);
  const RawBuffer *const oldest = log.full.empty() ? log.current : log.full[0];
  chunk = {.thread = log.identity,
           .sequence = log.chunks,
           .nextBuffer = oldest ? oldest->header.sequence : log.nextSequence,
           .flags = log.ended ? std::uint32_t{format::ThreadEnded} : 0U};
  const auto add = [&](std::span<const RawEvent> buffer) {
    events.append(buffer);
    bufferEnds.push(events.size());
  };
  events.reserveMore(log.full.size() * RawBuffer::Capacity + log.currentEvents().size());
  for (const RawBuffer *buffer : log.full)
    add(buffer->events);
  if (log.current)
    add(log.currentEvents());
}

int BlockWriter::flush(TraceFile &file) {
  const int failure = builder_.failed() ? ENOMEM : file.append(builder_.bytes());
  builder_.clear();
  return failure;
}

int BlockWriter::writeProcess(TraceFile &file, const Preamble &preamble, std::uint32_t snapshot) {
  format::ProcessHeader process = preamble.process;
  process.snapshot = snapshot;
  builder_.addProcess(process, {preamble.texts.data(), preamble.texts.size()});
  builder_.addClock(process.start);
  return flush(file);
}

int BlockWriter::writeClock(TraceFile &file, const format::ClockSample &sample) {
  builder_.addClock(sample);
  return flush(file);
}

int BlockWriter::writeChunk(TraceFile &file, format::ThreadHistory &history, EventRuns runs,
                            const format::ChunkHeader &header) {
  chunk_.header = header;
  if (!encodeChunk(history, runs, chunk_))
    return ENOMEM;
  builder_.addChunk(chunk_);
  return flush(file);
}

int BlockWriter::writeCopy(TraceFile &file, format::ThreadHistory &history, const LogCopy &copy) {
  if (copy.events.failed() || copy.bufferEnds.failed())
    return ENOMEM;
  format::ChunkHeader header = copy.chunk;
  std::span<const RawEvent> runs[BuffersPerChunk];
  std::size_t count = 0;
  std::size_t begin = 0;
  for (const std::size_t &end : copy.bufferEnds) {
    runs[count++] = copy.events.span().subspan(begin, end - begin);
    begin = end;
    const bool isLast = &end == &copy.bufferEnds.back();
    if (count < BuffersPerChunk && !isLast)
      continue;
    header.nextBuffer += static_cast<std::uint32_t>(count);
    header.flags = isLast ? copy.chunk.flags : 0;
    if (const int failure = writeChunk(file, history, {runs, std::exchange(count, 0)}, header))
      return failure;
    ++header.sequence;
  }
  return 0;
}

} // namespace weft
