// Turns the raw buffers of an unfinished file into chunks, with the recorder's own encoder.
#pragma once

#include "common/format/RawEvent.h"
#include "tools/reader/Recording.h"

namespace weft::reader {

class RawBuffers {
public:
  // `source` has the buffers: the buffer file, or in version 1 the trace itself.
  RawBuffers(const File &trace, const File &source, bool isRing)
      : trace_(trace), file_(source), isRing_(isRing) {}

  void addBlock(const BlockPlace &place, std::uint64_t fileSize);
  void addBufferFile(bool isLive);

  // Notes which thread holds each buffer now.
  void list();
  // Whether the recorder was seen at work.
  bool isChanging() const { return changing_; }
  bool mayHold(std::uint32_t thread) const { return changing_ || byThread_.contains(thread); }

  // Appends to each thread the listed buffers that come after its chunks.
  void recover(std::map<std::uint32_t, ThreadRecord> &threads, Problems &problems);

private:
  struct Slot {
    std::uint32_t sequence;
    std::uint64_t offset;
    auto operator<=>(const Slot &) const = default;
  };
  using Slots = std::map<std::uint32_t, std::vector<Slot>>;

  Slots readSlots() const;
  std::optional<std::span<const format::RawEvent>>
  readEvents(std::uint32_t thread, const Slot &slot, format::RawBuffer &buffer) const;
  void recoverThread(std::uint32_t number, std::span<const Slot> slots, ThreadRecord &thread,
                     Problems &problems);
  void recoverLiveRing(std::uint32_t number, ThreadRecord &thread);

  const File &trace_;
  const File &file_;
  bool isLive_ = false;
  const bool isRing_;
  std::vector<std::uint64_t> offsets_;
  Slots byThread_;
  std::uint64_t listedFileSize_ = 0;
  bool changing_ = false;
};

} // namespace weft::reader
