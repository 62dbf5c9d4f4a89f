// Events as hooks write them, and the buffers that hold them. Buffers lie in a file, so the
// reader meets them while a process runs, and after its writer has died.
#pragma once

#include "common/format/Format.h"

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
  Payload, // up to 15 bytes for the event before it
};

struct RawEvent {
  // The position in the top 34 bits, the function in the next 26, and the kind in the lowest 4.
  // It is written last, so an event with a kind is whole.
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

  // A Payload's first byte has its length above the kind, and the other 15 are the data.
  static constexpr std::size_t PayloadBytes = 15;
  std::span<const std::uint8_t> payload() const {
    return bytesOf(*this).subspan(1, (what >> 4) & 15);
  }
};
static_assert(sizeof(RawEvent) == 16);

// The most data that one event can carry, and so the longest run of Empty slots inside a buffer.
constexpr std::size_t MaxPayloadSlots = 511;
constexpr std::size_t MaxPayloadBytes = MaxPayloadSlots * RawEvent::PayloadBytes;

constexpr std::size_t BufferBytes = 128 << 10;

struct BufferHeader {
  // A number of 0 marks a free buffer. It is set last when a thread takes the buffer, and cleared
  // first when the events are safe in a chunk.
  ThreadIdentity thread;
  std::uint32_t sequence;   // among the thread's buffers, from 0
  std::uint32_t endsThread; // 1 if the thread was over after this buffer
  // For the lists in writer/Protocol.h: this buffer's place in the file, and the next one's.
  std::uint32_t place, next;
  std::uint32_t reserved[6];
};
static_assert(sizeof(BufferHeader) == 64);

struct RawBuffer {
  static constexpr std::size_t Capacity = (BufferBytes - sizeof(BufferHeader)) / sizeof(RawEvent);

  BufferHeader header;
  RawEvent events[Capacity];

  // The events up to the last that was written, for when the thread cannot be asked.
  std::span<const RawEvent> written() const {
    std::size_t size = 0;
    for (std::size_t index = 0; index < Capacity && index <= size + MaxPayloadSlots + 1; ++index)
      if (events[index].kind() != RawKind::Empty)
        size = index + 1;
    return {events, size};
  }
};
static_assert(sizeof(RawBuffer) == BufferBytes);

} // namespace weft::format
