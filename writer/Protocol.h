// How a traced process and the writer talk.
//
// A process connects to the writer's socket once, and sends a Hello. It gets the run's page, a
// Welcome and its own buffer file, maps the two files and closes every descriptor. From then on
// the two sides use only that memory and futexes, so closing descriptors, chroot, a new user and a
// new namespace change nothing.
//
// The process may have given up privileges that the writer still has. So the writer trusts nothing
// that it reads here.
#pragma once

#include "common/format/BufferFile.h"
#include "runtime/platform/Cpu.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Threads.h"

namespace weft::writer {

// The number in it is this protocol's version.
inline constexpr std::string_view SocketPrefix = "weft-writer-1-";

using Word = std::atomic<std::uint32_t>;

struct Hello {
  // A process of another user must know the run's secret.
  std::uint64_t secret;
  format::ProcessHeader process;
  format::HookCost hookCost;
  std::uint64_t textBytes; // those of the Process block follow
};

struct Welcome {
  std::uint64_t secret;
  int failure; // an errno or a LossReason; if so, no buffer file follows
  // Another process of the run has been given this failure, and has told the user.
  std::uint32_t isOldNews;
  char path[platform::MaxPathBytes + 8]; // of the trace, or after a failure of its folder
};

constexpr std::uint64_t CoarseTickNs = 500'000;

// What all the processes of a run map. The writer stays until none of them does.
struct RunPage {
  enum Demand : std::uint32_t { Asleep, Unseen, Seen };

  // The writer stops ticking once nobody has seen a tick for a while.
  alignas(platform::CacheLineBytes) Word demand;
  Word ticksSoFar;
  // A robust futex: the kernel sets FUTEX_OWNER_DIED in it if the writer is killed.
  Word owner;
  // The adaptive clock's time; see runtime/record/AdaptiveClock.h. It is the highest number while
  // the writer sleeps, so that every event takes it as new. At the start of a page, a CPU would
  // take it for a thread's cursor, which lies there too, and make each load wait for that store.
  alignas(platform::CacheLineBytes) std::atomic<std::uint64_t> tick;

  void askForTicks() {
    if (demand != Seen && demand.exchange(Seen) == Asleep)
      platform::wakeShared(demand, 1);
  }
};

// Buffers that one side hands to the other. Any thread may push, and one takes them all.
class BufferList {
public:
  void push(format::RawBuffer &buffer) {
    std::uint32_t head = head_.load(std::memory_order_relaxed);
    do
      buffer.header.next = head;
    while (!head_.compare_exchange_weak(head, buffer.header.place));
  }
  bool empty() const { return head_.load(std::memory_order_relaxed) == 0; }

  // Appends them, oldest first. `buffers` are those that this side has mapped, from place 1 on.
  void takeAll(std::span<format::RawBuffer *const> buffers, Array<format::RawBuffer *> &out) {
    const std::size_t first = out.size();
    for (std::uint32_t place = head_.exchange(0); place - 1 < buffers.size() &&
                                                  out.size() - first < buffers.size() &&
                                                  out.push(buffers[place - 1]);)
      place = std::atomic_ref(out.back()->header.next).load(std::memory_order_relaxed);
    std::reverse(out.begin() + first, out.end());
  }

private:
  Word head_;
};

// Each is answered with zero, or with an errno or a LossReason.
enum class Command : std::uint32_t {
  // The data is the next part of a series of Functions blocks.
  AddNames,
  // The argument is a thread's number. The answer's data is the calls that are open after the
  // buffers that it has handed over, as format::restate gives them.
  ListOpenCalls,
  // Answered once the rings are copied, with the new file's path as data.
  TakeSnapshot,
  // Answered once the last snapshot is written, with any failure that has not been told yet.
  AwaitSnapshot,
  // Whether the trace is still being written.
  Check,
  Finish,
  // Deletes the trace.
  Discard,
  // From the writer's parent as it exits, once it has unmapped the run's page. Zero means that the
  // writer is ending too, and can be waited for.
  Leave,
};

// Place 0 of a buffer file.
struct Channel {
  static constexpr std::size_t DataBytes = 64 << 10;

  format::BufferFileHeader header;

  // The process writes these, and then raises `doorbell` and wakes a waiter.
  alignas(platform::CacheLineBytes) Word doorbell;
  BufferList full;
  Word wantedBuffers;
  Word isWaitingForBuffers;
  // For RingArchive: the places of the buffers that were filled last. The writer clears them.
  Word filledSoFar;
  Word filled[128];

  // The writer writes these, and then raises `supply`.
  alignas(platform::CacheLineBytes) Word supply;
  BufferList emptied;
  Word buffers;       // in the file; new ones are free, and on no list
  Word stuckBuffers;  // that wait for an interrupted hook
  Word growthFailure; // why the file has fewer than are wanted
  Word workUs;        // CPU time spent on the process's events, modulo 2^32; for `overhead=`

  // One request at a time. The process fills it in and raises `asked`; the writer then sets
  // `answered` to match.
  alignas(platform::CacheLineBytes) Word asked;
  Word answered;
  std::atomic<Command> command;
  Word argument;
  Word result;
  Word dataBytes;
  alignas(format::RawSlot) std::uint8_t data[DataBytes];

  void ring() {
    ++doorbell;
    platform::wakeShared(doorbell, 1);
  }
  std::span<const std::uint8_t> heldData() const {
    return {data, std::min<std::size_t>(dataBytes, DataBytes)};
  }
  void holdData(std::span<const std::uint8_t> bytes) {
    std::ranges::copy(bytes, data);
    dataBytes = static_cast<std::uint32_t>(bytes.size());
  }

  void announce(format::Ending ending) { std::atomic_ref(header.ending).store(ending); }

  int lossReason() {
    return static_cast<int>(std::atomic_ref(header.lossReason).load(std::memory_order_relaxed));
  }
  // The first reason stays.
  void stop(int reason) {
    std::uint32_t none = 0;
    std::atomic_ref(header.lossReason).compare_exchange_strong(none, reason);
  }
};
static_assert(sizeof(Channel) <= format::BufferBytes);

// Marks a buffer free, and clears its events.
inline void wipe(format::RawBuffer &buffer, std::size_t used = format::RawBuffer::Capacity) {
  __atomic_store_n(&buffer.header.thread.number, 0, __ATOMIC_RELAXED);
  std::atomic_thread_fence(std::memory_order_release);
  std::memset(buffer.slots, 0, used * sizeof(format::RawSlot));
}

} // namespace weft::writer
