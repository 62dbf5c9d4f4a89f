// Fuzzes the trace reader and the visitors that trace-dump's commands share.
//
// Random bytes would never pass a checksum, so the input is a recipe: it makes blocks that are well
// formed outside and arbitrary inside, and then damages the file.
#include "common/trace/BlockBuilder.h"
#include "tools/trace-dump/CallTree.h"
#include "tools/trace-dump/Lines.h"
#include "tools/trace-dump/Statistics.h"

#include <cassert>
#include <sys/mman.h>
#include <unistd.h>

#include <fuzzer/FuzzedDataProvider.h>

namespace weft::fuzz {
namespace {

using namespace format;

class Recipe {
public:
  explicit Recipe(FuzzedDataProvider &input) : input_(input) {}

  std::string makeFile() {
    FileHeader header = newFileHeader();
    header.state = below(2) == 0 ? FileState::Recording : FileState::Finished;
    append(bytesOf(header));
    using Step = void (Recipe::*)();
    constexpr Step steps[] = {&Recipe::addChunk,     &Recipe::addChunk, &Recipe::addBuffer,
                              &Recipe::addFunctions, &Recipe::addClock, &Recipe::addProcess,
                              &Recipe::addAnyBlock,  &Recipe::damage};
    for (int count = 0; count < 24 && input_.remaining_bytes() > 0; ++count) {
      (this->*input_.PickValueInArray(steps))();
      append(builder_.bytes());
      builder_.clear();
    }
    return file_;
  }

private:
  std::uint32_t below(std::uint32_t limit) {
    return input_.ConsumeIntegralInRange<std::uint32_t>(0, limit - 1);
  }
  // Usually small.
  std::uint64_t number() {
    return below(16) == 15 ? input_.ConsumeIntegral<std::uint64_t>() : below(256);
  }
  std::string text() { return input_.ConsumeRandomLengthString(64); }
  void append(std::span<const std::uint8_t> bytes) { file_.append(bytes.begin(), bytes.end()); }

  std::vector<RawEvent> events() {
    std::vector<RawEvent> events(below(32));
    for (RawEvent &event : events) {
      const std::uint32_t kind = below(16), place = below(256);
      const std::uintptr_t address =
          (std::uintptr_t{place / 64 + 1} << 24) - place % 64 * std::uintptr_t{16};
      const std::uint64_t elapsed = number();
      event = {RawEvent::describe(static_cast<RawKind>(kind > 12 ? 1 : kind), below(6), address),
               elapsed == 0 ? 0 : tick_ += elapsed};
    }
    return events;
  }

  void addChunk() {
    const std::uint32_t thread = below(Threads);
    const std::vector<RawEvent> raw = events();
    const std::span<const RawEvent> run = raw;
    EncodedChunk chunk{};
    encodeChunk(histories_[thread], {&run, 1}, chunk);
    chunk.header.thread.number = thread + 1;
    chunk.header.sequence = sequences_[thread] += below(8) == 7 ? number() : 1;
    chunk.header.nextBuffer = buffers_[thread];
    chunk.header.flags = below(8) == 7 ? std::uint32_t{ThreadEnded} : 0;
    while (below(4) == 3) {
      const std::uint32_t column = below(ColumnCount + 1);
      if (column == ColumnCount) {
        reinterpret_cast<std::uint8_t *>(&chunk.header)[below(sizeof chunk.header)] = below(256);
        continue;
      }
      Array<std::uint8_t> &bytes = chunk.columns[column];
      bytes.resize(below(bytes.size() + 1));
      for (const char byte : text())
        bytes.push(byte);
      chunk.header.rawSize[column] = bytes.size();
    }
    builder_.addChunk(chunk);
  }

  void addBuffer() {
    const std::uint32_t thread = below(Threads);
    const std::size_t padding = -(file_.size() + sizeof(BlockHeader)) % 4096;
    append(bytesOf(buffersBlockHeader(padding + BufferBytes)));
    const std::size_t end = file_.append(padding, '\0').size() + BufferBytes;
    append(bytesOf(BufferHeader{{thread + 1}, buffers_[thread]}));
    buffers_[thread] += below(3);
    for (const RawEvent &event : events())
      append(bytesOf(event));
    file_.resize(end);
  }

  void addFunctions() {
    const std::string symbol = text(), name = text(), signature = text();
    builder_.beginFunctions("/program", true);
    builder_.addFunction(number(), {.symbol = symbol.c_str(),
                                    .name = name.c_str(),
                                    .signature = signature.c_str(),
                                    .flags = below(1024)});
    builder_.endFunctions();
  }

  void addClock() { builder_.addClock({number(), number() << below(40)}); }

  void addProcess() {
    builder_.addProcess({.start = {number(), number()}, .startUnixNs = number(), .pid = 1}, text());
  }

  // A zstd frame with one uncompressed block lets any bytes through to the parser of functions.
  void addAnyBlock() {
    const auto type = static_cast<BlockType>(below(8));
    std::string payload = text();
    if (type == BlockType::Functions) {
      const std::size_t size = payload.size(), block = size << 3 | 1;
      payload.insert(0, {'\x28', '\xb5', '\x2f', '\xfd', '\x20', static_cast<char>(size),
                         static_cast<char>(block), static_cast<char>(block >> 8), '\0'});
    }
    const std::span bytes(reinterpret_cast<const std::uint8_t *>(payload.data()), payload.size());
    BlockHeader header{BlockMarker, type,
                       static_cast<std::uint32_t>(below(8) == 7 ? number() : bytes.size()),
                       checksum(bytes)};
    header.headerChecksum = headerChecksum(header);
    append(bytesOf(header));
    append(bytes);
  }

  void damage() {
    const std::size_t at = below(file_.size() + 1), size = number();
    file_.replace(at, size, text());
  }

  static constexpr std::uint32_t Threads = 2;

  FuzzedDataProvider &input_;
  BlockBuilder builder_;
  std::string file_;
  ThreadHistory histories_[Threads];
  std::uint32_t sequences_[Threads] = {}, buffers_[Threads] = {};
  std::uint64_t tick_ = 0;
};

// Checks what Visitor promises.
class Checker : public reader::Visitor {
public:
  void enter(const reader::Call &call) override {
    assert(call.depth == open_.size() && call.startNs >= nowNs_);
    nowNs_ = call.startNs;
    open_.push_back(call.function);
    unfinished_ += call.isFirstStretch();
    values_.arguments(call);
  }
  void leave(const reader::Call &call) override {
    assert(!open_.empty() && open_.back() == call.function);
    assert(call.endNs >= nowNs_ && call.calleesNs <= call.durationNs());
    nowNs_ = call.endNs;
    open_.pop_back();
    abandon(call);
  }
  void abandon(const reader::Call &call) override {
    unfinished_ -= call.isLastStretch();
    values_.result(call);
  }
  void endThread(const reader::Thread & /*thread*/) override {
    assert(open_.empty() && unfinished_ == 0);
    nowNs_ = 0;
  }

private:
  std::vector<const reader::Function *> open_;
  reader::Values values_{reader::Values::Json};
  std::uint64_t nowNs_ = 0;
  std::int64_t unfinished_ = 0;
};

reader::Selection selectionFrom(std::uint32_t bits, const reader::Trace &trace) {
  const auto take = [&](unsigned limit) { return std::exchange(bits, bits / limit) % limit; };
  reader::Selection selection;
  for (auto *set : {&selection.only, &selection.drop, &selection.hide, &selection.pathsTo})
    if (const unsigned choice = take(4))
      set->emplace(trace.functions().size())[choice % trace.functions().size()] = true;
  selection.levels = take(4) - std::uint64_t{1};
  selection.minNs = take(4) * std::uint64_t{50};
  selection.fromNs = take(64) * std::uint64_t{100};
  selection.toNs = take(64) * std::uint64_t{100} - 1;
  selection.lastCalls = take(4) - std::uint64_t{1};
  return selection;
}

void read(const reader::Trace &trace, const reader::Selection &selection) {
  Checker checker;
  dump::Statistics statistics(trace);
  dump::CallTree tree;
  dump::Lines lines(/*folds=*/true);
  for (reader::Visitor *visitor :
       std::initializer_list<reader::Visitor *>{&checker, &statistics, &tree, &lines})
    trace.walk(selection, *visitor);
  for (const dump::Statistics::Row &row : statistics.rows())
    assert(row.durations.percentile(50) <= row.durations.percentile(99));
  tree.forEachNode([](const auto &node, std::uint32_t) { assert(node.function); });
}

} // namespace
} // namespace weft::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  static const int descriptor = memfd_create("trace", 0);
  FuzzedDataProvider input(data, size);
  const auto selectionBits = input.ConsumeIntegral<std::uint32_t>();
  const std::string file = weft::fuzz::Recipe(input).makeFile();
  if (ftruncate(descriptor, 0) != 0 ||
      pwrite(descriptor, file.data(), file.size(), 0) != std::ssize(file))
    std::abort();
  try {
    const weft::reader::Trace trace({"/proc/self/fd/" + std::to_string(descriptor)});
    weft::fuzz::read(trace, {});
    weft::fuzz::read(trace, weft::fuzz::selectionFrom(selectionBits, trace));
  } catch (const weft::reader::Error &error) {
    assert(*error.what() != '\0');
  }
  return 0;
}
