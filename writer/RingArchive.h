// Makes a process's rings last longer, by keeping their older buffers as compressed chunks.
//
// A thread turns its ring without waiting for this. If it overtakes the archive, that thread's
// chunks are given up and begun again. The chunks lie in the buffer file, so a reader finds them
// there if the writer dies. The caller lets only one thread in at a time.
#pragma once

#include "writer/BufferFile.h"
#include "writer/ChunkWriter.h"

namespace weft::writer {

class RingArchive {
public:
  // `places` is how many of the file's each thread's chunks may take.
  RingArchive(BufferFile &buffers, std::size_t places) : buffers_(buffers), mostPlaces_(places) {}
  RingArchive(const RingArchive &) = delete;
  RingArchive &operator=(const RingArchive &) = delete;
  ~RingArchive();

  // Adds the buffers that threads have filled since last time.
  void catchUp(ChunkWriter &chunks);

  // Writes all that is kept of each thread, given the rings or copies of them. Returns zero, an
  // errno or a LossReason.
  int writeRings(TraceFile &file, Buffers rings, ChunkWriter &chunks) const;

private:
  struct Place {
    format::RawBuffer *buffer;
    std::size_t usedBytes;
  };
  struct Thread {
    std::uint32_t number;
    ThreadProgress progress;
    Array<Place> places; // oldest first
  };

  Thread *find(std::uint32_t number) const;
  void add(Thread &thread, format::RawBuffer *buffer, ChunkWriter &chunks);
  bool store(Thread &thread, std::span<const std::uint8_t> chunk);
  format::RawBuffer *freePlaceFor(Thread &thread);
  void giveUp(Thread &thread);
  void forgetVanishedThreads(const Thread &busy);

  BufferFile &buffers_;
  const std::size_t mostPlaces_;
  Array<Thread *> threads_;
  Array<format::RawBuffer *> spare_;
};

} // namespace weft::writer
