// Where one thread's events go.
#pragma once

#include "common/format/ChunkEncoder.h"
#include "runtime/platform/Cpu.h"
#include "runtime/support/Mutex.h"
#include "writer/Protocol.h"

namespace weft {

using format::RawBuffer;
using format::RawEvent;
using format::RawKind;
using format::RawSlot;

// The next free slot's address, with the number of free slots above it in the same word. One
// instruction then reserves slots, and a signal handler's events cannot collide with them. A
// reservation that does not fit leaves the number negative.
class Cursor {
public:
  static constexpr unsigned AddressBits = 48;
  static constexpr std::uint64_t One = std::uint64_t{1} << AddressBits;
  static constexpr std::uint64_t Step = sizeof(RawSlot) - One;

  static Cursor at(const RawSlot *next, std::size_t room) {
    return Cursor(std::uint64_t{room} << AddressBits | reinterpret_cast<std::uintptr_t>(next));
  }

  constexpr Cursor() = default;

  RawSlot *next() const { return reinterpret_cast<RawSlot *>(word_ & (One - 1)); }
  std::int64_t room() const { return static_cast<std::int64_t>(word_) >> AddressBits; }

  // Returns the cursor as it was. The slots are there only if that had the room.
  Cursor advance(std::size_t slots) {
    return Cursor(platform::addUninterrupted(word_, slots * Step));
  }

  // Fails if a signal handler has moved the cursor since it was `seen`.
  bool retreat(Cursor seen, std::size_t slots) {
    return platform::replaceUninterrupted(word_, seen.word_, seen.word_ - slots * Step);
  }

  // Other threads may look, under the log's lock.
  Cursor load() const { return Cursor(__atomic_load_n(&word_, __ATOMIC_RELAXED)); }
  void store(Cursor cursor) { __atomic_store_n(&word_, cursor.word_, __ATOMIC_RELAXED); }

private:
  constexpr explicit Cursor(std::uint64_t word) : word_(word) {}

  std::uint64_t word_ = 0;
};

// The writer and the reader take an event with a kind to be whole, so its first slot comes last.
inline void publish(RawSlot &first, std::uint64_t what) {
  __atomic_store_n(&first.word, what, __ATOMIC_RELEASE);
}

constexpr std::uint64_t withKind(std::uint64_t identity, RawKind kind) {
  return identity | static_cast<std::uint64_t>(kind);
}

// A slot that says nothing. An Empty one would mean that a hook is still to fill it.
constexpr RawSlot Padding{withKind(0, RawKind::Payload)};

// Null if the slots do not fit in the cursor's room, which is then used up.
[[gnu::always_inline]] inline RawSlot *tryReserve(Cursor &cursor, std::size_t slots) {
  const Cursor reserved = cursor.advance(slots);
  if (reserved.room() >= static_cast<std::int64_t>(slots)) [[likely]]
    return reserved.next();
  for (std::int64_t index = 0; index < reserved.room(); ++index)
    publish(reserved.next()[index], Padding.word);
  return nullptr;
}

// Stands in until a thread has its first buffer.
WEFT_HIDDEN extern writer::RunPage noWriter;

// A thread's last review under `overhead=`. See Dropping.h.
struct Review {
  std::size_t slots = 0;  // of the current buffer that it has seen
  std::size_t room = 128; // the slots that the thread may fill before the next
  format::ClockSample clock{};
  std::uint64_t cpuNs = 0;        // zero if there was none
  std::uint64_t captureTicks = 0; // spent on reading values since
};
constexpr std::uint64_t NoReview = ~std::uint64_t{0};

// It lives in memory that fork wipes, so a child never writes to its parent's buffers.
struct ThreadLog {
  static constexpr std::uint32_t Seal = 0x57ef710d;

  // Only the thread itself writes these.
  Cursor cursor;
  std::uint64_t lastReading = 0; // this and the next are the adaptive clock's
  std::int32_t callsUntilSample = 0;
  // Anything else means that the log has been wiped or overwritten, and must not be used.
  std::uint32_t seal = Seal;
  const std::atomic<std::uint64_t> *coarseTick = &noWriter.tick; // see AdaptiveClock.h
  std::uint64_t reviewDue = NoReview;                            // in ticks
  writer::RunPage *runPage = &noWriter;
  RawSlot *roomEnd =
      nullptr; // of the cursor's room, which under a budget may be less than a buffer
  Review review;
  std::int32_t unrecordedUntilCharge = 0; // see Events.cpp
  std::uint64_t lastSlowTicks = 0;
  bool changedStacks = false; // in the current buffer
  bool leftHoles = false;     // ever
  std::uint32_t nextSequence = 0;
  RawSlot carried[128];         // see Refill.cpp
  Array<const RawSlot *> peaks; // see OpenCalls.cpp
  Array<RawSlot> inherited;     // the calls open at a fork, until the first buffer starts with them

  Array<RawBuffer *> full; // a ring's, oldest first
  // No longer needed, but an interrupted hook may yet write to them.
  Array<RawBuffer *> withheld;
  // The state before the current buffer. A ring keeps it up to date. Otherwise it is asked of the
  // writer at a fork, and holds while `nextSequence` is `historySequence`.
  format::ThreadHistory history;
  std::uint32_t historySequence = 0;
  bool isDroppingEvents = false;

  // Guards these two, and the headers of the thread's buffers.
  alignas(platform::CacheLineBytes) Mutex mutex;
  format::ThreadIdentity identity{};
  RawBuffer *current = nullptr;

  bool hasEnded = false; // see ThreadLogs.h

  // The slots of `current` that have been reserved.
  std::span<RawSlot> currentEvents() const {
    if (!current)
      return {};
    const Cursor seen = cursor.load();
    return {current->slots, seen.room() > 0 ? seen.next() : roomEnd};
  }
};

} // namespace weft
