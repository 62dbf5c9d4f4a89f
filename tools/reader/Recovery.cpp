#include "tools/reader/Recovery.h"

#include "common/format/ChunkEncoder.h"

#include <fmt/core.h>

namespace weft::reader {
namespace {

using namespace format;

constexpr std::uint64_t BufferAlignment = 4096;

// The stacks that are suspended, by the position of their outermost call.
using ParkedCalls = std::map<Position, std::vector<OpenCall>>;

// `calls` were suspended at one event, innermost first. A fiber takes along the signal stacks above
// it, and any other stack is parked alone.
void park(std::span<const OpenCall> calls, ParkedCalls &parked) {
  const auto has = [](PlaceFlag flag) {
    return [=](const OpenCall &call) { return call.flags & flag; };
  };
  for (const PlaceFlag base : {FiberBase, StackBase})
    for (auto last = std::ranges::find_if(calls, has(base)); last != calls.end();
         last = std::ranges::find_if(calls, has(base))) {
      const auto stack = calls.first(last - calls.begin() + 1);
      parked[last->position].assign(stack.rbegin(), stack.rend());
      calls = calls.subspan(stack.size());
    }
}

// Returns the innermost calls that are open after the chunk, without their places.
std::vector<OpenCall> replay(const DecodedChunk &chunk, ParkedCalls &parked) {
  std::vector<OpenCall> open, suspended;
  for (const DecodedChunk::OpenCall &call : chunk.openCalls)
    open.push_back(OpenCall::at(0, call.function, call.start));
  const std::uint64_t *place = chunk.places.data();
  for (const Event &event : chunk.events) {
    if (event.kind == EventKind::Suspend) {
      suspended.push_back(OpenCall::at(*place++, open.back().function, open.back().startTick));
    } else if (!suspended.empty()) {
      park(suspended, parked);
      suspended.clear();
    }
    if (event.kind == EventKind::Resume)
      parked.erase(OpenCall::at(*place++, 0, 0).position);
    if (event.depthChange > 0)
      open.push_back(OpenCall::at(0, event.function, event.time));
    else if (event.depthChange < 0)
      open.pop_back();
  }
  park(suspended, parked);
  return open;
}

// The last chunk has the innermost calls. A deep stack has the rest in earlier ones.
void restoreOpenCalls(const File &file, std::span<const ChunkEntry> chunks, ShadowStack &stack) {
  DecodedChunk chunk;
  ParkedCalls unused;
  std::vector<OpenCall> innermostFirst;
  std::uint64_t unknownLevels = UINT64_MAX;
  for (; unknownLevels > 0 && !chunks.empty(); chunks = chunks.first(chunks.size() - 1)) {
    if (!decodeChunkRaw(file, chunks.back(), chunk))
      break;
    std::vector<OpenCall> open = replay(chunk, unused);
    std::vector<std::uint64_t> places = peekColumn(file, chunks.back(), Places);
    std::uint64_t levels = chunk.header.depth - chunk.openCalls.size() + open.size();
    unknownLevels = std::min(unknownLevels, levels);
    for (; !open.empty() && !places.empty(); open.pop_back(), places.pop_back())
      if (levels-- == unknownLevels && innermostFirst.size() < MaxDepth) {
        --unknownLevels;
        innermostFirst.push_back(
            OpenCall::at(places.back(), open.back().function, open.back().startTick));
      }
  }
  for (; !innermostFirst.empty(); innermostFirst.pop_back())
    stack.restoreOpen(innermostFirst.back());
}

// The state in which the recorder was after it had written these chunks.
ThreadHistory historyAfter(const File &file, std::span<const ChunkEntry> chunks) {
  ThreadHistory history;
  if (chunks.empty())
    return history;
  history.lastTick = chunks.back().lastTick;
  restoreOpenCalls(file, chunks, history.stack);
  if (chunks.back().endsSwitchedAway)
    history.stack.restoreSwitchedAway();
  DecodedChunk chunk;
  ParkedCalls parked;
  for (const ChunkEntry &entry : chunks)
    if (entry.switchesStacks && decodeChunkRaw(file, entry, chunk))
      replay(chunk, parked);
  for (const auto &[position, calls] : parked)
    history.stack.restoreParked(calls);
  return history;
}

void addChunk(const BufferHeader &header, std::span<const RawSlot> events, ThreadHistory &history,
              ThreadRecord &thread) {
  thread.identity = header.thread;
  thread.nextBuffer = header.sequence + 1;
  thread.ended = header.endsThread != 0;
  EncodedChunk encoded{};
  if (!encodeChunk(history, {&events, 1}, encoded))
    throw std::bad_alloc();
  if (encoded.columns[Ops].empty())
    return;
  encoded.header.thread = thread.identity;
  encoded.header.sequence = thread.chunks.empty() ? 0 : thread.chunks.back().sequence + 1;
  encoded.header.flags |= thread.ended ? std::uint32_t{ThreadEnded} : 0U;

  auto columns = std::make_unique<ChunkColumns>();
  columns->header = encoded.header;
  for (const Column column : {OpenCalls, Ops, Times, Operands, Data})
    std::ranges::copy(encoded.columns[column], columns->prepare(column).begin());
  thread.chunks.push_back(ChunkEntry::of(encoded.header, {}));
  thread.chunks.back().recovered = std::move(columns);
}

} // namespace

// There, each slot had two words: `what` and the ticks, or a Payload's first byte and 15 more.
std::vector<RawSlot> fromVersion1(std::span<const RawSlot> words) {
  constexpr std::size_t MostEmptySlots = 512;
  std::vector<RawSlot> slots;
  for (std::size_t empty = 0; words.size() >= 2 && empty <= MostEmptySlots;
       words = words.subspan(2)) {
    const RawEvent event{words[0].word, words[1].word};
    empty = event.kind() == RawKind::Empty ? empty + 1 : 0;
    RawSlot converted[2];
    if (event.kind() != RawKind::Payload)
      slots.insert(slots.end(), converted, putEvent(event, converted));
    else
      for (auto bytes = bytesOf(event).subspan(1, event.what >> 4 & 15); !bytes.empty();
           bytes = bytes.subspan(slots.back().payload().size()))
        slots.push_back(
            RawSlot::holding(bytes.first(std::min(bytes.size(), RawSlot::PayloadBytes))));
  }
  return slots;
}

void RawBuffers::addBlock(const BlockPlace &place, std::uint64_t fileSize) {
  std::uint64_t offset = (place.offset + BufferAlignment - 1) / BufferAlignment * BufferAlignment;
  for (; offset + BufferBytes <= place.end() && offset < fileSize; offset += BufferBytes)
    offsets_.push_back(offset);
  listedFileSize_ = fileSize;
}

void RawBuffers::addBufferFile(bool isLive) {
  isLive_ = isLive;
  offsets_.clear();
  listedFileSize_ = file_.size();
  for (std::uint64_t offset = BufferBytes; offset < listedFileSize_; offset += BufferBytes)
    offsets_.push_back(offset);
}

RawBuffers::Slots RawBuffers::readSlots() const {
  Slots slots;
  for (const std::uint64_t offset : offsets_)
    if (BufferHeader header{}; file_.readObject(offset, header) && header.thread.number != 0)
      slots[header.thread.number].push_back({header.sequence, offset});
  for (auto &[number, held] : slots)
    std::ranges::sort(held);
  return slots;
}

void RawBuffers::list() {
  byThread_ = readSlots();
  for (const std::uint64_t offset : offsets_)
    if (BufferHeader header{};
        file_.readObject(offset, header) && header.content == BufferContent::Chunks)
      archives_.emplace(header.chunksOf, offset);
  changing_ =
      isLive_ || byThread_ != readSlots() || (!offsets_.empty() && file_.size() != listedFileSize_);
}

// Nothing if the buffer has gone on to other use.
std::optional<RawBuffers::Copy> RawBuffers::copyOf(std::uint32_t thread, const Slot &slot) const {
  const auto buffer = std::make_unique_for_overwrite<RawBuffer>();
  const std::span bytes(reinterpret_cast<std::uint8_t *>(buffer.get()), sizeof(RawBuffer));
  const std::size_t size = file_.read(slot.offset, bytes);
  const std::size_t slotBytes = version_ == 1 ? sizeof(RawEvent) : sizeof(RawSlot);
  std::ranges::fill(bytes.subspan(size - size % slotBytes), 0);
  const std::size_t count = version_ == 1 ? RawBuffer::Capacity : buffer->written().size();
  // A live thread can overtake the first reading and leave holes in it, but not the second.
  if (isLive_)
    file_.read(slot.offset + sizeof(BufferHeader),
               bytes.subspan(sizeof(BufferHeader), count * sizeof(RawSlot)));
  Copy copy;
  if (!file_.readObject(slot.offset, copy.header) || copy.header.thread.number != thread ||
      copy.header.sequence != slot.sequence)
    return {};
  const std::span slots(buffer->slots, count);
  copy.slots = version_ == 1 ? fromVersion1(slots) : std::vector(slots.begin(), slots.end());
  return copy;
}

// Gives the thread the older part of its ring, if that reaches its oldest raw buffer.
void RawBuffers::recoverArchive(std::uint32_t number, std::uint32_t oldestBuffer,
                                ThreadRecord &thread) const {
  std::vector<ChunkEntry> chunks;
  const auto headerOf = [](const ChunkEntry &chunk) { return chunk.recovered->header; };
  for (auto [place, end] = archives_.equal_range(number); place != end; ++place) {
    BufferHeader header{};
    file_.readObject(place->second, header);
    const std::uint64_t start = place->second + sizeof header;
    BlockScanner scanner(file_, start);
    while (const auto block =
               scanner.next(start + std::min<std::size_t>(header.usedBytes, BufferBytes)))
      if (auto chunk = copyChunk(file_, block->place);
          chunk && headerOf(*chunk).thread.number == number)
        chunks.push_back(std::move(*chunk));
  }
  // A live writer reuses the oldest places meanwhile.
  std::ranges::sort(chunks, {},
                    [&](const ChunkEntry &chunk) { return headerOf(chunk).nextBuffer; });
  const auto beforeGap = std::adjacent_find(
      chunks.rbegin(), chunks.rend(), [&](const ChunkEntry &later, const ChunkEntry &earlier) {
        return later.sequence != earlier.sequence + 1 ||
               headerOf(later).nextBuffer != headerOf(earlier).nextBuffer + 1;
      });
  if (beforeGap != chunks.rend())
    chunks.erase(chunks.begin(), std::prev(beforeGap.base()));
  if (chunks.empty() || headerOf(chunks.back()).nextBuffer < oldestBuffer)
    return;
  thread.identity = headerOf(chunks.back()).thread;
  thread.nextBuffer = headerOf(chunks.back()).nextBuffer;
  thread.chunks = std::move(chunks);
}

void RawBuffers::recoverThread(std::uint32_t number, std::span<const Slot> slots,
                               ThreadRecord &thread, Problems &problems) {
  if (thread.chunks.empty())
    recoverArchive(number, slots.front().sequence, thread);
  if (slots.back().sequence < thread.nextBuffer)
    return;
  ThreadHistory history = historyAfter(trace_, thread.chunks);
  for (const Slot &slot : slots) {
    if (slot.sequence < thread.nextBuffer)
      continue;
    const std::optional<Copy> events = copyOf(number, slot);
    changing_ |= !events;
    const bool follows = slot.sequence == thread.nextBuffer || (isRing_ && thread.chunks.empty());
    // What a live recorder has moved away is not lost, so stop before it. A ring keeps only its
    // newest events, so start again after it.
    if (!events || (!follows && changing_)) {
      if (!isRing_)
        return;
      thread.chunks.clear();
      history = {};
      if (!events)
        continue;
    } else if (!follows) {
      problems.add(fmt::format("{}: some of the last events of thread {} are missing",
                               trace_.path(), events->header.thread.tid));
      history = {.lastTick = history.lastTick};
    }
    addChunk(events->header, events->slots, history, thread);
  }
}

// A busy thread turns its ring faster than the ring can be encoded. So its buffers are copied first,
// from the newest back to one that has been reused meanwhile.
void RawBuffers::recoverLiveRing(std::uint32_t number, ThreadRecord &thread) {
  constexpr int Attempts = 1000;
  std::vector<Copy> newestFirst;
  std::vector<Slot> slots = byThread_[number];
  for (int attempt = 0; attempt < Attempts; ++attempt) {
    const std::size_t listed = slots.size();
    for (; !slots.empty(); slots.pop_back()) {
      std::optional<Copy> copy = copyOf(number, slots.back());
      if (!copy ||
          (!newestFirst.empty() && newestFirst.back().header.sequence != slots.back().sequence + 1))
        break;
      newestFirst.push_back(std::move(*copy));
    }
    // The newest may have only just been started.
    if (newestFirst.size() >= std::min<std::size_t>(listed, 2) || attempt + 1 == Attempts)
      break;
    newestFirst.clear();
    slots = readSlots()[number];
  }
  if (!newestFirst.empty())
    recoverArchive(number, newestFirst.back().header.sequence, thread);
  ThreadHistory history = historyAfter(trace_, thread.chunks);
  for (; !newestFirst.empty(); newestFirst.pop_back())
    if (newestFirst.back().header.sequence >= thread.nextBuffer)
      addChunk(newestFirst.back().header, newestFirst.back().slots, history, thread);
}

std::vector<DropRecord> RawBuffers::drops() const {
  std::vector<DropRecord> records;
  for (const std::uint64_t offset : offsets_) {
    BufferHeader header{};
    if (!file_.readObject(offset, header) || header.content != BufferContent::Drops)
      continue;
    const std::size_t end = std::min(sizeof header + header.usedBytes, BufferBytes);
    DropRecord record{};
    for (std::size_t at = sizeof header;
         at + sizeof record <= end && file_.readObject(offset + at, record); at += sizeof record)
      records.push_back(record);
  }
  return records;
}

void RawBuffers::recover(std::map<std::uint32_t, ThreadRecord> &threads, Problems &problems) {
  for (const auto &[number, slots] : byThread_)
    if (isLive_ && isRing_ && threads[number].chunks.empty())
      recoverLiveRing(number, threads[number]);
    else
      recoverThread(number, slots, threads[number], problems);
}

} // namespace weft::reader
