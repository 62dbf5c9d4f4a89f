// Saves a process's rings to files of their own, and keeps the newest few. An int result is zero, an
// errno or a LossReason.
#pragma once

#include "writer/RingArchive.h"

namespace weft::writer {

// What each file of one process starts with.
struct Preamble {
  format::ProcessHeader process{};
  format::HookCost hookCost{};
  Array<char> texts;
  Array<std::uint8_t> names; // Functions blocks
  Path stem;                 // DIRECTORY/PROGRAM.PID

  void addProcessBlock(format::BlockBuilder &blocks, std::uint32_t snapshot) const;
};

class Snapshots {
public:
  Snapshots(const Settings &settings, Disk &disk, const Preamble &preamble,
            const BufferFile &buffers, const RingArchive &archive)
      : settings_(settings), disk_(disk), preamble_(preamble), buffers_(buffers),
        archive_(archive) {}

  // Makes the file and copies the rings, for which the process holds them still. Then it calls
  // copied(failure, the file's path), and writes the file.
  template <class Copied> int take(ChunkWriter &chunks, Copied copied) {
    TraceFile file(disk_);
    Array<format::RawBuffer> copies;
    // Open calls end here, so none is charged for the snapshot itself.
    format::BlockBuilder latest;
    latest.addClock(sampleClock());
    buffers_.addDrops(latest);
    const int failure = begin(file, buffers_.buffers(), copies);
    copied(failure, file.path());
    return failure ? 0 : complete(file, copies.span(), latest, chunks);
  }

  // The process is over, so its snapshots now share a limit with those of the run's other ones.
  void handToDisk();

private:
  format::ClockSample sampleClock() const;
  int begin(TraceFile &file, Buffers rings, Array<format::RawBuffer> &copies);
  int complete(TraceFile &file, std::span<format::RawBuffer> copies,
               const format::BlockBuilder &latest, ChunkWriter &chunks);

  const Settings &settings_;
  Disk &disk_;
  const Preamble &preamble_;
  const BufferFile &buffers_;
  const RingArchive &archive_;
  std::uint32_t taken_ = 0;
  Array<KeptFile> kept_; // oldest first
};

} // namespace weft::writer
