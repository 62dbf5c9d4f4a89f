#include "tools/reader/Chunk.h"

#include "common/support/Varint.h"
#include "tools/reader/Estimate.h"

#include <numeric>

namespace weft::reader {
namespace {

using namespace format;

static_assert(static_cast<int>(EventKind::Return) == static_cast<int>(Op::Return) &&
              static_cast<int>(EventKind::Note) == static_cast<int>(Op::Note));

// Reads from a padded column. Running past the end, or meeting a number that is too long, leaves
// it overrun() for good, and gives the largest number.
class ColumnReader {
public:
  explicit ColumnReader(std::span<const std::uint8_t> column)
      : next_(column.data()), end_(next_ + column.size()) {}

  bool hasMore() const { return next_ < end_; }
  bool startsWith(Op op) const { return *next_ == static_cast<std::uint8_t>(op); }
  bool overrun() const { return next_ > end_; }

  struct Number {
    std::uint64_t value;
    const std::uint8_t *after;
  };

  // Numbers of one byte and of two come mixed, so a branch between them would be mispredicted.
  Number numberAt(const std::uint8_t *at) const {
    const std::uint64_t low = at[0], high = at[1];
    if ((low & high & 0x80) != 0) [[unlikely]] {
      std::uint64_t value = 0;
      return at < end_ && readVarint(at, end_, value) ? Number{value, at}
                                                      : Number{UINT64_MAX, end_ + 1};
    }
    const std::uint64_t isLong = low >> 7;
    return {(low & 0x7f) | (high << 7 & -isLong), at + 1 + isLong};
  }
  const std::uint8_t *place() const { return next_; }
  void moveTo(const std::uint8_t *place) { next_ = place; }

  std::uint64_t number() {
    const Number number = numberAt(next_);
    next_ = number.after;
    return number.value;
  }

  std::string_view text() {
    const std::uint64_t size = number();
    if (overrun() || size > static_cast<std::uint64_t>(end_ - next_)) {
      next_ = end_ + 1;
      return {};
    }
    return {reinterpret_cast<const char *>(std::exchange(next_, next_ + size)), size};
  }

private:
  const std::uint8_t *next_, *end_;
};

std::uint64_t sumOf(std::span<const std::uint32_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0});
}

bool hasPlausibleSizes(const ChunkHeader &header, const BlockPlace &place) {
  return sizeof header + sumOf(header.storedSize) == place.size &&
         sumOf(header.rawSize) <= MaxBlockBytes;
}

const ChunkColumns *loadColumns(const File &file, const ChunkEntry &entry, DecodedChunk &chunk,
                                Column last = Data) {
  if (entry.recovered)
    return entry.recovered.get();
  ChunkHeader &header = chunk.storage.header;
  if (entry.place.size < sizeof header || !readPayload(file, entry.place, chunk.payload))
    return nullptr;
  std::memcpy(&header, chunk.payload.data(), sizeof header);
  if (!hasPlausibleSizes(header, entry.place))
    return nullptr;
  header.firstTick &= TickMask;
  header.lastTick &= TickMask;
  auto frames = std::span(chunk.payload).subspan(sizeof header);
  for (Column column = OpenCalls; column <= last; column = static_cast<Column>(column + 1)) {
    if (!decompress(frames.first(header.storedSize[column]), chunk.storage.prepare(column)))
      return nullptr;
    frames = frames.subspan(header.storedSize[column]);
  }
  return &chunk.storage;
}

class Parser {
public:
  // With no `ids`, functions keep theirs.
  Parser(const ChunkColumns &columns, const FunctionIds *ids, const Clock &clock,
         DecodedChunk &chunk)
      : columns_(columns), header_(columns.header), ids_(ids), clock_(clock), chunk_(chunk),
        ops_(columns[Ops]), times_(columns[Times]), operands_(columns[Operands]),
        data_(columns[Data]), tick_(header_.firstTick), line_(&clock.lineAt(tick_)) {}

  bool parse() {
    chunk_.header = header_;
    chunk_.firstTime = clock_.ns(header_.firstTick);
    chunk_.lastTime = clock_.ns(header_.lastTick);
    return header_.firstTick <= header_.lastTick && parseOpenCalls() && parseEvents();
  }

private:
  std::uint32_t functionOf(std::uint64_t id) const {
    return ids_ ? (*ids_)[id] : id & MaxFunctionId;
  }

  bool parseOpenCalls() {
    chunk_.openCalls.clear();
    for (ColumnReader calls(columns_[OpenCalls]); calls.hasMore(); ++depth_) {
      const std::uint64_t id = calls.number(), age = calls.number();
      if (calls.overrun() ||
          chunk_.openCalls.size() == std::min<std::size_t>(header_.depth, MaxDepth))
        return false;
      chunk_.openCalls.push_back({functionOf(id), clock_.ns(tick_ - std::min(age, tick_))});
    }
    return true;
  }

  bool parseEvents() {
    chunk_.places.clear();
    chunk_.attachments.clear();
    // Every event has a byte of each at least.
    const std::size_t mostEvents = std::min(columns_[Ops].size(), columns_[Times].size());
    chunk_.events.reset(std::min(mostEvents, MaxChunkEvents));
    next_ = chunk_.events.begin();
    while (ops_.hasMore()) {
      if (ids_ && mostEvents <= MaxChunkEvents && !ops_.startsWith(Op::Attach))
        parsePlainEvents();
      if (ops_.hasMore() && !parseAnyEvent())
        return false;
    }
    chunk_.events.truncate(next_);
    return !ops_.overrun() && !times_.overrun() && !times_.hasMore();
  }

  // The decoder's inner loop. Entries and exits come mixed, so they take the same path. It stops
  // before an event that needs more thought.
  [[gnu::noinline]] void parsePlainEvents() {
    const std::span<const EventHead> byOp = ids_->byOp();
    Clock::Stopwatch watch(*line_, tick_, header_.lastTick);
    const std::uint8_t *ops = ops_.place(), *times = times_.place();
    Event *next = next_;
    std::int64_t depth = depth_;
    for (;; ++next) {
      const auto [op, opsAfter] = ops_.numberAt(ops);
      if (op >= byOp.size()) [[unlikely]]
        break;
      const std::int8_t change = byOp[op].depthChange;
      const auto [time, timesAfter] = times_.numberAt(times);
      if (change == 0 || depth + change < 0 || !watch.advance(time - (time != 0))) [[unlikely]]
        break;
      depth += change;
      std::memcpy(static_cast<EventHead *>(next), &byOp[op], sizeof(EventHead));
      next->estimated = time == 0;
      next->time = watch.ns();
      ops = opsAfter;
      times = timesAfter;
    }
    ops_.moveTo(ops);
    times_.moveTo(times);
    next_ = next;
    depth_ = depth;
    tick_ = watch.tick();
  }

  bool parseAnyEvent() {
    if (next_ == chunk_.events.end() || !times_.hasMore())
      return false;
    Event &event = *next_++ = {};
    std::uint64_t op = ops_.number();
    if (op == static_cast<unsigned>(Op::Attach)) {
      event.hasData = true;
      chunk_.attachments.push_back(data_.text());
      op = ops_.number();
    }

    const std::uint64_t time = times_.number(), elapsed = time - (time != 0);
    if (elapsed > header_.lastTick - tick_)
      return false;
    tick_ += elapsed;
    if (tick_ > line_->lastTick)
      line_ = &clock_.lineAt(tick_);
    event.time = line_->ns(tick_);
    event.estimated = time == 0;

    if (op >= FirstEnterOp)
      event.function = functionOf(op - FirstEnterOp);
    else if (op <= static_cast<unsigned>(Op::Note))
      parseOperands(static_cast<EventKind>(op), event);
    else
      return false;
    depth_ += event.depthChange;
    return depth_ >= 0 && !operands_.overrun() && !data_.overrun();
  }

  void parseOperands(EventKind kind, Event &event) {
    event.kind = kind;
    if (kind == EventKind::Resume)
      event.function = functionOf(operands_.number());
    else
      event.depthChange = kind == EventKind::Note ? 0 : -1;
    if (kind == EventKind::Resume || kind == EventKind::Suspend)
      chunk_.places.push_back(operands_.number());
  }

  const ChunkColumns &columns_;
  const ChunkHeader &header_;
  const FunctionIds *const ids_;
  const Clock &clock_;
  DecodedChunk &chunk_;
  ColumnReader ops_, times_, operands_, data_;
  std::uint64_t tick_;
  const Clock::Line *line_;
  Event *next_ = nullptr;
  std::int64_t depth_ = 0; // among the calls that the chunk knows
};

std::vector<std::uint64_t> numbersIn(std::span<const std::uint8_t> column) {
  std::vector<std::uint64_t> numbers;
  for (ColumnReader reader(column); reader.hasMore() && numbers.size() < 2 * MaxDepth;)
    numbers.push_back(reader.number());
  return numbers;
}

} // namespace

std::span<std::uint8_t> ChunkColumns::prepare(Column column) {
  const std::size_t size = header.rawSize[column];
  Bytes &bytes = columns[column];
  bytes.resize(std::max(bytes.size(), size + sizeof Padding));
  std::ranges::copy(Padding, bytes.data() + size);
  return {bytes.data(), size};
}

ChunkEntry ChunkEntry::of(const ChunkHeader &header, const BlockPlace &place) {
  return {place,
          header.firstTick & TickMask,
          header.lastTick & TickMask,
          header.sequence,
          header.depth,
          header.calls,
          header.readings,
          header.rawSize[Operands] != 0,
          header.rawSize[Data] != 0,
          (header.flags & SwitchedAway) != 0};
}

std::optional<ChunkEntry> copyChunk(const File &file, const BlockPlace &place) {
  DecodedChunk chunk;
  if (!loadColumns(file, {place}, chunk, Places))
    return {};
  ChunkEntry entry = ChunkEntry::of(chunk.storage.header, {});
  entry.recovered = std::make_unique<ChunkColumns>(std::move(chunk.storage));
  return entry;
}

bool decodeChunk(const File &file, const ChunkEntry &entry, const FunctionIds &ids,
                 const Clock &clock, DecodedChunk &chunk) {
  const ChunkColumns *columns = loadColumns(file, entry, chunk);
  if (!columns || !Parser(*columns, &ids, clock, chunk).parse())
    return false;
  // Only the number 0 has a zero byte.
  if (const auto times = (*columns)[Times]; std::memchr(times.data(), 0, times.size()))
    estimateTimes(chunk);
  return true;
}

bool decodeChunkRaw(const File &file, const ChunkEntry &entry, DecodedChunk &chunk) {
  const ChunkColumns *columns = loadColumns(file, entry, chunk);
  return columns && Parser(*columns, nullptr, Clock(), chunk).parse();
}

std::vector<std::uint64_t> peekColumn(const File &file, const ChunkEntry &entry, Column column) {
  if (entry.recovered)
    return numbersIn((*entry.recovered)[column]);
  ChunkColumns chunk;
  const ChunkHeader &header = chunk.header;
  if (!file.readObject(entry.place.offset, chunk.header) || !hasPlausibleSizes(header, entry.place))
    return {};
  Bytes frame(header.storedSize[column]);
  const std::uint64_t offset =
      entry.place.offset + sizeof header + sumOf(std::span(header.storedSize).first(column));
  if (file.read(offset, frame) != frame.size() || !decompress(frame, chunk.prepare(column)))
    return {};
  return numbersIn(chunk[column]);
}

} // namespace weft::reader
