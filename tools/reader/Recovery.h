// Turns the raw buffers of an unfinished file into chunks, with the recorder's own encoder.
#pragma once

#include "common/format/RawEvent.h"
#include "tools/reader/Recording.h"

namespace weft::reader {

// The contents of a buffer of version 1, as today's slots.
std::vector<format::RawSlot> fromVersion1(std::span<const format::RawSlot> words);

class RawBuffers {
public:
  // `source` has the buffers: the buffer file, or in version 1 the trace itself.
  RawBuffers(const File &trace, const File &source, const format::FileHeader &header)
      : trace_(trace), file_(source), version_(header.version), isRing_(header.isRing != 0) {}

  void addBlock(const BlockPlace &place, std::uint64_t fileSize);
  void addBufferFile(bool isLive);

  // Notes which thread holds each buffer now.
  void list();
  // Whether the recorder was seen at work.
  bool isChanging() const { return changing_; }
  bool mayHold(std::uint32_t thread) const { return changing_ || byThread_.contains(thread); }

  // Appends to each thread the listed buffers that come after its chunks.
  void recover(std::map<std::uint32_t, ThreadRecord> &threads, Problems &problems);
  std::vector<format::DropRecord> drops() const;

private:
  struct Slot {
    std::uint32_t sequence;
    std::uint64_t offset;
    auto operator<=>(const Slot &) const = default;
  };
  using Slots = std::map<std::uint32_t, std::vector<Slot>>;
  struct Copy {
    format::BufferHeader header{};
    std::vector<format::RawSlot> slots;
  };

  Slots readSlots() const;
  std::optional<Copy> copyOf(std::uint32_t thread, const Slot &slot) const;
  void recoverThread(std::uint32_t number, std::span<const Slot> slots, ThreadRecord &thread,
                     Problems &problems);
  void recoverArchive(std::uint32_t number, std::uint32_t oldestBuffer, ThreadRecord &thread) const;
  void recoverLiveRing(std::uint32_t number, ThreadRecord &thread);

  const File &trace_;
  const File &file_;
  bool isLive_ = false;
  const std::uint32_t version_;
  const bool isRing_;
  std::vector<std::uint64_t> offsets_;
  Slots byThread_;
  std::multimap<std::uint32_t, std::uint64_t> archives_; // offsets, by thread
  std::uint64_t listedFileSize_ = 0;
  bool changing_ = false;
};

} // namespace weft::reader
