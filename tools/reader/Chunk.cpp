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
// it overrun(), and it must then not be read more than twice again.
class ColumnReader {
public:
  explicit ColumnReader(std::span<const std::uint8_t> column)
      : next_(column.data()), end_(next_ + column.size()) {}

  bool hasMore() const { return next_ < end_; }
  bool overrun() const { return next_ > end_; }

  // Numbers of one byte and of two come mixed, so a branch between them would be mispredicted.
  std::uint64_t number() {
    const std::uint64_t low = next_[0], high = next_[1];
    if ((low & high & 0x80) != 0) [[unlikely]] {
      std::uint64_t value = 0;
      const std::uint8_t *next = next_;
      next_ = readVarint(next, end_, value) ? next : end_ + 1;
      return value;
    }
    const std::uint64_t isLong = low >> 7;
    next_ += 1 + isLong;
    return (low & 0x7f) | (high << 7 & -isLong);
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

const ChunkColumns *loadColumns(const File &file, const ChunkEntry &entry, DecodedChunk &chunk) {
  if (entry.recovered)
    return entry.recovered.get();
  ChunkHeader &header = chunk.storage.header;
  if (entry.place.size < sizeof header || !readPayload(file, entry.place, chunk.payload))
    return nullptr;
  std::memcpy(&header, chunk.payload.data(), sizeof header);
  if (!hasPlausibleSizes(header, entry.place))
    return nullptr;
  auto frames = std::span(chunk.payload).subspan(sizeof header);
  for (const Column column : {OpenCalls, Ops, Times, Operands, Data}) {
    if (!decompress(frames.first(header.storedSize[column]), chunk.storage.prepare(column)))
      return nullptr;
    frames = frames.subspan(header.storedSize[column]);
  }
  return &chunk.storage;
}

struct RawIds {
  std::uint32_t operator[](std::uint64_t id) const { return id & MaxFunctionId; }
};

struct RawClock {
  struct Line {
    std::uint64_t lastTick = UINT64_MAX;
    static std::uint64_t ns(std::uint64_t tick) { return tick; }
  };
  static Line lineAt(std::uint64_t /*tick*/) { return {}; }
  static std::uint64_t ns(std::uint64_t tick) { return tick; }
};

bool parseOpenCalls(const ChunkColumns &columns, const auto &ids, const auto &clock,
                    DecodedChunk &chunk) {
  const ChunkHeader &header = columns.header;
  chunk.openCalls.clear();
  for (ColumnReader calls(columns[OpenCalls]); calls.hasMore();) {
    const std::uint64_t id = calls.number(), age = calls.number();
    if (calls.overrun() || chunk.openCalls.size() == std::min<std::size_t>(header.depth, MaxDepth))
      return false;
    chunk.openCalls.push_back(
        {ids[id], clock.ns(header.firstTick - std::min(age, header.firstTick))});
  }
  return true;
}

bool parseEvents(const ChunkColumns &columns, const auto &ids, const auto &clock,
                 DecodedChunk &chunk, bool &hasUnreadTimes) {
  ColumnReader ops(columns[Ops]), times(columns[Times]);
  ColumnReader operands(columns[Operands]), data(columns[Data]);
  chunk.places.clear();
  chunk.attachments.clear();
  if (!chunk.events.resize(std::min(columns[Times].size(), MaxChunkEvents)))
    throw std::bad_alloc();

  Event *event = chunk.events.begin(), *const limit = chunk.events.end();
  std::uint64_t tick = columns.header.firstTick;
  const std::uint64_t lastTick = columns.header.lastTick;
  auto line = clock.lineAt(tick);
  auto depth = static_cast<std::int64_t>(chunk.openCalls.size());
  bool anyUnread = false;
  for (; ops.hasMore(); ++event) {
    std::uint64_t op = ops.number();
    const bool hasData = op == static_cast<unsigned>(Op::Attach);
    if (hasData) [[unlikely]] {
      op = ops.number();
      chunk.attachments.push_back(data.text());
      if (data.overrun())
        return false;
    }

    const std::uint64_t time = times.number();
    const std::uint64_t elapsed = time - (time != 0);
    if (event == limit || times.overrun() || elapsed > lastTick - tick) [[unlikely]]
      return false;
    anyUnread |= time == 0;
    tick += elapsed;
    if (tick > line.lastTick) [[unlikely]]
      line = clock.lineAt(tick);

    // Entries and exits come mixed too, so they take the same path.
    const std::uint64_t isEnter = op >= FirstEnterOp;
    *event = {
        line.ns(tick), ids[(op - FirstEnterOp) & -isEnter],
        static_cast<EventKind>(std::min<std::uint64_t>(op, static_cast<int>(EventKind::Enter))),
        time == 0, hasData};
    depth += static_cast<std::int64_t>(2 * isEnter) - 1;

    constexpr auto FirstRareOp = static_cast<unsigned>(Op::Suspend);
    if (op - FirstRareOp < FirstEnterOp - FirstRareOp) [[unlikely]] {
      if (event->kind == EventKind::Resume) {
        event->function = ids[operands.number()];
        depth += 2;
      }
      if (event->kind == EventKind::Note)
        ++depth;
      else
        chunk.places.push_back(operands.number());
      if (op > static_cast<unsigned>(Op::Note) || operands.overrun())
        return false;
    }
    if (depth < 0) [[unlikely]]
      return false;
  }
  chunk.events.resize(event - chunk.events.begin());
  hasUnreadTimes = anyUnread;
  return !ops.overrun() && !times.hasMore();
}

bool decode(const File &file, const ChunkEntry &entry, const auto &ids, const auto &clock,
            DecodedChunk &chunk, bool &hasUnreadTimes) {
  const ChunkColumns *columns = loadColumns(file, entry, chunk);
  if (!columns || columns->header.lastTick < columns->header.firstTick)
    return false;
  chunk.header = columns->header;
  chunk.firstTime = clock.ns(chunk.header.firstTick);
  chunk.lastTime = clock.ns(chunk.header.lastTick);
  return parseOpenCalls(*columns, ids, clock, chunk) &&
         parseEvents(*columns, ids, clock, chunk, hasUnreadTimes);
}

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
  bytes.resize(std::max(bytes.size(), size + Padding));
  std::fill_n(bytes.data() + size, Padding, 0);
  return {bytes.data(), size};
}

ChunkEntry ChunkEntry::of(const ChunkHeader &header, const BlockPlace &place) {
  return {place,
          header.firstTick,
          header.lastTick,
          header.sequence,
          header.depth,
          header.calls,
          header.rawSize[Operands] != 0,
          header.rawSize[Data] != 0,
          (header.flags & SwitchedAway) != 0};
}

bool decodeChunk(const File &file, const ChunkEntry &entry, const FunctionIds &ids,
                 const Clock &clock, DecodedChunk &chunk) {
  bool hasUnreadTimes = false;
  if (!decode(file, entry, ids, clock, chunk, hasUnreadTimes))
    return false;
  if (hasUnreadTimes)
    estimateTimes(chunk);
  return true;
}

bool decodeChunkRaw(const File &file, const ChunkEntry &entry, DecodedChunk &chunk) {
  bool hasUnreadTimes = false;
  return decode(file, entry, RawIds(), RawClock(), chunk, hasUnreadTimes);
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
