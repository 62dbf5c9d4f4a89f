#include "common/format/ChunkEncoder.h"

#include "common/support/Varint.h"

namespace weft::format {
namespace {

// A chunk lists at least this many open calls, so that a reader who starts there sees a stack.
constexpr std::size_t MinListedCalls = 1024;

bool isPayload(const RawSlot *slot, const RawSlot *end) {
  return slot != end && slot->kind() == RawKind::Payload;
}

// Encodes the payload that starts at `next`, if one does, and returns its end. `data` needs as much
// room as the payload's slots and their event take.
[[gnu::always_inline]] inline const RawSlot *
attachPayload(const RawSlot *next, const RawSlot *end, std::uint8_t *&ops, std::uint8_t *&data) {
  if (!isPayload(next, end)) [[likely]]
    return next;
  std::uint8_t *const bytes = data + 1;
  std::size_t size = 0;
  do {
    const RawSlot slot = *next++;
    const std::uint64_t held = slot.word >> 8;
    std::memcpy(bytes + size, &held, sizeof held);
    size += slot.payload().size();
  } while (isPayload(next, end));
  if (size == 0)
    return next;
  *ops++ = static_cast<std::uint8_t>(Op::Attach);
  // The length of most payloads takes the one byte that was left for it.
  if (size >= 0x80) [[unlikely]] {
    std::uint8_t length[MaxVarintBytes];
    std::memmove(data + (writeVarint(length, size) - length), bytes, size);
  }
  data = writeVarint(data, size) + size;
  return next;
}

// Each number ends in a byte below 0x80, and only the number 0 ends in a zero.
std::uint32_t countReadings(std::span<const std::uint8_t> times) {
  std::uint32_t count = 0;
  for (const std::uint8_t byte : times)
    count += static_cast<std::int8_t>(byte) > 0;
  return count;
}

class Encoder {
public:
  Encoder(ThreadHistory &history, EncodedChunk &chunk)
      : history_(history), stack_(history.stack), header_(chunk.header), columns_(chunk.columns),
        untouched_(stack_.calls().size()) {}

  void begin(std::span<const std::span<const RawSlot>> runs) {
    for (Array<std::uint8_t> &column : columns_)
      column.clear();
    // Events without a reading come after the last one, however long ago that was.
    const Reading first = firstReading(runs);
    if (first.isFirstEvent || history_.lastTick == 0)
      history_.lastTick = std::max(history_.lastTick, first.ticks);
    header_.firstTick = history_.lastTick;
    header_.calls = header_.readings = 0;
    header_.depth = static_cast<std::uint32_t>(untouched_);
  }

  void encode(std::span<const RawSlot> run) {
    run = withoutKnownCalls(run, stack_);
    events_ += run.size();
    const RawSlot *const end = run.data() + run.size();
    for (const RawSlot *next = run.data(); next != end && !failed();) {
      next = encodePlainEvents(next, end);
      if (next != end)
        next = encodeAnyEvent(next, end);
    }
  }

  bool finish() {
    header_.lastTick = history_.lastTick;
    header_.flags = (header_.flags & ~SwitchedAway) |
                    (stack_.isSwitchedAway() ? std::uint32_t{SwitchedAway} : 0U);
    const std::size_t first = untouched_ - std::min(untouched_, std::max(events_, MinListedCalls));
    for (const OpenCall &call : stack_.calls().subspan(first, untouched_ - first))
      listOpenCall(call);
    for (std::size_t index = closed_.size(); index-- > 0;)
      listOpenCall(closed_[index]);
    for (const OpenCall &call : stack_.calls().subspan(first))
      appendVarint(columns_[Places], call.place());
    header_.readings = countReadings(columns_[Times].span());
    for (std::size_t column = 0; column < ColumnCount; ++column)
      header_.rawSize[column] = static_cast<std::uint32_t>(columns_[column].size());
    return !failed();
  }

private:
  struct Reading {
    std::uint64_t ticks = 0;
    bool isFirstEvent = true;
  };

  static Reading firstReading(std::span<const std::span<const RawSlot>> runs) {
    Reading first;
    for (const std::span<const RawSlot> run : runs)
      for (const RawSlot *next = run.data(), *end = next + run.size(); next != end;) {
        const RawEvent event = takeEvent(next, end);
        if (event.kind() == RawKind::Empty || event.kind() >= RawKind::Payload)
          continue;
        if ((first.ticks = event.ticks) != 0)
          return first;
        first.isFirstEvent = false;
      }
    return first;
  }

  // A signal handler can take a slot after an event and read the clock before it.
  static std::uint64_t timeEntry(std::uint64_t ticks, std::uint64_t &lastTick) {
    if (ticks == 0)
      return 0;
    const std::uint64_t previous = std::exchange(lastTick, std::max(lastTick, ticks));
    return lastTick - previous + 1;
  }

  // The writer's inner loop. Returns the first event that needs more thought.
  [[gnu::noinline]] const RawSlot *encodePlainEvents(const RawSlot *next, const RawSlot *end) {
    const std::size_t room = (end - next) * MaxVarintBytes;
    if (!columns_[Ops].reserveMore(room) || !columns_[Times].reserveMore(room) ||
        !columns_[Data].reserveMore((end - next + 1) * sizeof(RawSlot)))
      return end;
    std::uint8_t *data = columns_[Data].end();
    std::uint8_t *ops = columns_[Ops].end();
    std::uint8_t *times = columns_[Times].end();
    std::uint64_t lastTick = history_.lastTick;
    std::uint32_t calls = 0;
    for (PlainSteps steps(stack_, untouched_); next != end;) {
      const RawSlot *after = next;
      const RawEvent event = takeEvent(after, end);
      if (event.kind() == RawKind::Enter && steps.enter(event, std::max(lastTick, event.ticks))) {
        next = attachPayload(after, end, ops, data);
        ops = writeVarint(ops, FirstEnterOp + event.function());
        ++calls;
      } else if (event.kind() == RawKind::Return && steps.leave(event)) {
        next = attachPayload(after, end, ops, data);
        *ops++ = static_cast<std::uint8_t>(Op::Return);
      } else {
        break;
      }
      times = writeVarint(times, timeEntry(event.ticks, lastTick));
    }
    columns_[Ops].resize(ops - columns_[Ops].data());
    columns_[Times].resize(times - columns_[Times].data());
    columns_[Data].resize(data - columns_[Data].data());
    history_.lastTick = lastTick;
    header_.calls += calls;
    return next;
  }

  // Returns the event after this one and its payload.
  const RawSlot *encodeAnyEvent(const RawSlot *next, const RawSlot *end) {
    const RawEvent event = takeEvent(next, end);
    const RawSlot *const payloadBegin = next;
    while (isPayload(next, end))
      ++next;
    const std::span<const RawSlot> payload(payloadBegin, next);
    if (event.kind() == RawKind::Note) {
      attach(payload);
      addOp(static_cast<std::uint32_t>(Op::Note), event);
      return next;
    }
    std::size_t depth = stack_.calls().size();
    const auto steps = stack_.apply(event, std::max(history_.lastTick, event.ticks));
    for (const Step &step : steps) {
      if (&step == &steps.back())
        attach(payload);
      addStep(step, event);
      depth += step.opens() ? 1 : -1;
      if (depth < untouched_) {
        untouched_ = depth;
        closed_.push(step.call);
      }
    }
    return next;
  }

  void addStep(const Step &step, const RawEvent &event) {
    static_assert(static_cast<int>(Step::Resume) == static_cast<int>(Op::Resume));
    const bool enters = step.kind == Step::Enter;
    header_.calls += enters;
    addOp(enters ? FirstEnterOp + step.call.function : static_cast<std::uint32_t>(step.kind),
          event);
    if (step.kind == Step::Resume)
      appendVarint(columns_[Operands], step.call.function);
    if (step.kind == Step::Resume || step.kind == Step::Suspend)
      appendVarint(columns_[Operands], step.call.place());
  }

  void addOp(std::uint32_t op, const RawEvent &event) {
    appendVarint(columns_[Ops], op);
    appendVarint(columns_[Times], timeEntry(event.ticks, history_.lastTick));
  }

  void attach(std::span<const RawSlot> payload) {
    if (payload.empty() || !columns_[Ops].reserveMore(1) ||
        !columns_[Data].reserveMore(payload.size_bytes() + sizeof(RawSlot)))
      return;
    std::uint8_t *ops = columns_[Ops].end();
    std::uint8_t *data = columns_[Data].end();
    attachPayload(payload.data(), payload.data() + payload.size(), ops, data);
    columns_[Ops].resize(ops - columns_[Ops].data());
    columns_[Data].resize(data - columns_[Data].data());
  }

  void listOpenCall(const OpenCall &call) {
    appendVarint(columns_[OpenCalls], call.function);
    appendVarint(columns_[OpenCalls],
                 header_.firstTick - std::min(header_.firstTick, call.startTick));
  }

  bool failed() const {
    return stack_.failed() || closed_.failed() ||
           std::ranges::any_of(columns_, &Array<std::uint8_t>::failed);
  }

  ThreadHistory &history_;
  ShadowStack &stack_;
  ChunkHeader &header_;
  Columns &columns_;
  std::size_t events_ = 0;
  // How many of the calls that were open at the start still are, and the rest, innermost first.
  std::size_t untouched_;
  Array<OpenCall> closed_;
};

} // namespace

bool encodeChunk(ThreadHistory &history, std::span<const std::span<const RawSlot>> runs,
                 EncodedChunk &chunk) {
  Encoder encoder(history, chunk);
  encoder.begin(runs);
  for (const std::span<const RawSlot> run : runs)
    encoder.encode(run);
  return encoder.finish();
}

} // namespace weft::format
