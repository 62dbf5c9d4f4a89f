#include "writer/Snapshots.h"

#include "runtime/platform/Clock.h"

namespace weft::writer {

using format::RawBuffer;

void Preamble::addProcessBlock(format::BlockBuilder &blocks, std::uint32_t snapshot) const {
  format::ProcessHeader header = process;
  header.snapshot = snapshot;
  blocks.addProcess(header, {texts.data(), texts.size()});
  blocks.addClock(process.start);
  blocks.addHookCost(hookCost);
}

format::ClockSample Snapshots::sampleClock() const {
  return platform::sampleClock(settings_.usesCycleCounter);
}

int Snapshots::begin(TraceFile &file, Buffers rings, Array<RawBuffer> &copies) {
  if (!copies.reserveMore(rings.size()))
    return ENOMEM;
  for (const RawBuffer *buffer : rings)
    if (buffer->header.thread.number != 0) {
      // A running thread can overtake a copy and leave holes in it, but not in what it had written.
      const std::span<const format::RawSlot> events = buffer->written();
      copies.resize(copies.size() + 1);
      copies.back().header = buffer->header;
      std::fill(std::ranges::copy(events, copies.back().slots).out, std::end(copies.back().slots),
                format::RawSlot{});
    }
  platform::closeFile(platform::openDirectory(settings_.directory));
  return file.create(Path(preamble_.stem, ".snapshot-", ++taken_), /*isRing=*/true);
}

int Snapshots::complete(TraceFile &file, std::span<RawBuffer> copies,
                        const format::BlockBuilder &latest, ChunkWriter &chunks) {
  format::BlockBuilder blocks;
  preamble_.addProcessBlock(blocks, taken_);
  Array<RawBuffer *> buffers;
  for (RawBuffer &copy : copies)
    buffers.push(&copy);

  int failure = blocks.failed() || latest.failed() || buffers.failed()
                    ? ENOMEM
                    : file.appendLasting(blocks.bytes());
  failure = failure ? failure : file.appendLasting(latest.bytes());
  failure = failure ? failure : file.appendLasting(preamble_.names.span());
  failure = failure ? failure : archive_.writeRings(file, buffers.span(), chunks);
  failure = failure ? failure : file.finish(0, 0);
  if (failure) {
    disk_.remove(file.asKept());
    return failure;
  }
  kept_.push(file.asKept());
  if (kept_.size() > settings_.keptSnapshots) {
    disk_.remove(kept_[0]);
    kept_.dropFirst(1);
  }
  return 0;
}

void Snapshots::handToDisk() {
  for (const KeptFile &file : kept_)
    disk_.keep(file, Disk::Snapshot);
  kept_.clear();
}

} // namespace weft::writer
