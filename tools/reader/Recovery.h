// Turns the raw buffers of an unfinished file into chunks, with the recorder's own encoder.
#pragma once

#include "common/format/RawEvent.h"
#include "tools/reader/Recording.h"

namespace weft::reader {

class RawBuffers {
public:
  RawBuffers(const File &file, bool isRing) : file_(file), isRing_(isRing) {}

  void addBlock(const BlockPlace &place, std::uint64_t fileSize);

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

  const File &file_;
  const bool isRing_;
  std::vector<std::uint64_t> offsets_;
  Slots byThread_;
  std::uint64_t listedFileSize_ = 0;
  bool changing_ = false;
};

} // namespace weft::reader
