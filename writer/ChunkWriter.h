// Turns a thread's buffers into chunks of a file. Each of the writer's threads has its own.
#pragma once

#include "common/format/BlockBuilder.h"
#include "writer/TraceFile.h"

namespace weft::writer {

using Buffers = std::span<format::RawBuffer *const>;

constexpr std::size_t MaxBuffersPerChunk = 16;

// How far a thread's events have been written.
struct ThreadProgress {
  format::ThreadHistory history;
  std::uint32_t chunks = 0;
  std::uint32_t nextBuffer = 0;
  // A chunk that was refused. It is written at the end, in the room that the buffers leave.
  Array<std::uint8_t> heldBack;
};

class ChunkWriter {
public:
  // Makes one chunk, of as many of the first buffers as follow each other and fit, and takes them
  // off `buffers`. Returns zero, an errno or a LossReason.
  int encodeChunk(ThreadProgress &progress, Buffers &buffers, bool areFull);
  std::span<const std::uint8_t> encoded() const { return builder_.bytes(); }
  // The same, and writes it.
  int writeChunk(TraceFile &file, ThreadProgress &progress, Buffers &buffers, bool areFull);
  // Writes all that is not in the file yet. The buffers need not be full.
  int writeRest(TraceFile &file, ThreadProgress &progress, Buffers buffers);

private:
  format::BlockBuilder builder_;
  format::EncodedChunk chunk_{};
};

// Orders those of the buffers that are in use, and calls visit(thread number, its buffers) until
// that fails.
template <class Visit> int forEachThread(Buffers all, Visit visit) {
  // The keys are copied, since sorting by memory that another process changes could run wild.
  struct Entry {
    std::uint64_t key;
    format::RawBuffer *buffer;
  };
  Array<Entry> entries;
  for (format::RawBuffer *buffer : all)
    if (const std::uint64_t number =
            __atomic_load_n(&buffer->header.thread.number, __ATOMIC_ACQUIRE))
      entries.push({number << 32 | buffer->header.sequence, buffer});
  std::ranges::sort(entries, {}, &Entry::key);

  Array<format::RawBuffer *> own;
  for (const Entry &entry : entries) {
    own.push(entry.buffer);
    if (&entry != &entries.back() && (&entry)[1].key >> 32 == entry.key >> 32)
      continue;
    if (const int failure =
            own.failed() ? ENOMEM : visit(static_cast<std::uint32_t>(entry.key >> 32), own.span()))
      return failure;
    own.clear();
  }
  return entries.failed() ? ENOMEM : 0;
}

} // namespace weft::writer
