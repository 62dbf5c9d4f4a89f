// Events as hooks write them, and the buffers that hold them. Buffers lie in a file, so the
// reader meets them while a process runs, and after its writer has died.
#pragma once

#include "common/format/Format.h"

#include <algorithm>

namespace weft::format {

// A stack address in units of 16 bytes, modulo 2^34. Stacks grow downwards.
using Position = std::uint64_t;
constexpr unsigned PositionShift = 30;

enum class RawKind : std::uint8_t {
  Empty, // never written, or reserved by a hook that was interrupted
  Enter,
  Return,
  Throw,
  Cancel,     // left by pthread_exit or cancellation
  Land,       // a long jump arrives in the function whose stack pointer is here
  SwitchAway, // the function whose stack pointer is here switches to another stack
  SwitchBack, // and runs again
  Inherit,    // a call that was open before this buffer began; see OpenCall::asInherited
  Note,
  // These two are not events, and belong to the one before them.
  Payload,
  Time,
};

struct RawEvent {
  // The position in the top 34 bits, the function in the next 26, and the kind in the lowest 4.
  std::uint64_t what;
  std::uint64_t ticks; // 0 if the clock was not read

  static constexpr std::uint64_t describe(RawKind kind, std::uint32_t function,
                                          std::uintptr_t stackAddress) {
    return (std::uint64_t{stackAddress} >> 4 << PositionShift) | (function << 4) |
           static_cast<unsigned>(kind);
  }

  RawKind kind() const { return static_cast<RawKind>(what & 15); }
  std::uint32_t function() const { return (what >> 4) & MaxFunctionId; }
  Position position() const { return what >> PositionShift; }
};

// In a buffer, an event is a slot with its `what`, a Time slot if the clock was read, and then any
// Payload slots. The first is written last, so an event with a kind is whole.
struct RawSlot {
  std::uint64_t word;

  static constexpr RawSlot time(std::uint64_t ticks) {
    return {ticks << 4 | static_cast<unsigned>(RawKind::Time)};
  }

  RawKind kind() const { return RawEvent{word}.kind(); }
  bool belongsToEvent() const { return kind() >= RawKind::Payload; }
  std::uint64_t ticks() const { return word >> 4; }

  // A Payload's first byte has its length above the kind, and the other 7 are the data.
  static constexpr std::size_t PayloadBytes = 7;
  static RawSlot holding(std::span<const std::uint8_t> bytes) {
    RawSlot slot{bytes.size() << 4 | static_cast<unsigned>(RawKind::Payload)};
    std::ranges::copy(bytes, reinterpret_cast<std::uint8_t *>(&slot) + 1);
    return slot;
  }
  std::span<const std::uint8_t> payload() const {
    return bytesOf(*this).subspan(1, (word >> 4) & 7);
  }
};

// Reads an event's first slot and its time, and moves `next` past them.
inline RawEvent takeEvent(const RawSlot *&next, const RawSlot *end) {
  const std::uint64_t what = next++->word;
  return {what, next != end && next->kind() == RawKind::Time ? next++->ticks() : 0};
}

// Returns the end of what it wrote.
inline RawSlot *putEvent(const RawEvent &event, RawSlot *out) {
  *out++ = {event.what};
  if (event.ticks != 0)
    *out++ = RawSlot::time(event.ticks);
  return out;
}

// The most data that one event can carry.
constexpr std::size_t MaxPayloadSlots = 1095;
constexpr std::size_t MaxPayloadBytes = MaxPayloadSlots * RawSlot::PayloadBytes;
// And so the longest run of Empty slots inside a buffer.
constexpr std::size_t MaxEventSlots = 2 + MaxPayloadSlots;

constexpr std::size_t BufferBytes = 128 << 10;

enum class BufferContent : std::uint32_t {
  Events,
  Chunks, // blocks with the older part of one thread's ring; see writer/RingArchive.h
  Drops,  // DropRecords
};

struct BufferHeader {
  // A number of 0 marks a free buffer. It is set last when a thread takes the buffer, and cleared
  // first when the events are safe in a chunk.
  ThreadIdentity thread;
  std::uint32_t sequence;   // among the thread's buffers, from 0
  std::uint32_t endsThread; // 1 if the thread was over after this buffer
  // For the lists in writer/Protocol.h: this buffer's place in the file, and the next one's.
  std::uint32_t place, next;
  // A buffer that holds something other than events has no thread, and uses only these.
  BufferContent content;
  std::uint32_t usedBytes;
  std::uint32_t chunksOf; // a thread's number
  std::uint32_t reserved[3];
};
static_assert(sizeof(BufferHeader) == 64);

struct RawBuffer {
  static constexpr std::size_t Capacity = (BufferBytes - sizeof(BufferHeader)) / sizeof(RawSlot);

  BufferHeader header;
  RawSlot slots[Capacity];

  std::uint8_t *bytes() { return reinterpret_cast<std::uint8_t *>(slots); }

  // The slots up to the last that was written, for when the thread cannot be asked.
  std::span<const RawSlot> written() const {
    std::size_t size = 0;
    for (std::size_t index = 0; index < Capacity && index <= size + MaxEventSlots; ++index)
      if (slots[index].kind() != RawKind::Empty)
        size = index + 1;
    return {slots, size};
  }
};
static_assert(sizeof(RawBuffer) == BufferBytes);

} // namespace weft::format
