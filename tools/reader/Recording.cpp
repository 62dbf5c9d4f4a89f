#include "tools/reader/Recording.h"

#include "tools/reader/Liveness.h"
#include "tools/reader/Recovery.h"

#include <fmt/core.h>

namespace weft::reader {
namespace {

using namespace format;

bool hasMagic(const FileHeader &header) { return std::ranges::equal(header.magic, Magic); }

// A header that is damaged comes back without its magic, but otherwise usable.
FileHeader readFileHeader(const File &file) {
  FileHeader header{};
  const bool whole = file.readObject(0, header);
  if (!hasMagic(header)) {
    if (BlockHeader first; file.readObject(sizeof header, first) && first.marker == BlockMarker &&
                           first.headerChecksum == headerChecksum(first))
      return {.version = Version, .state = FileState::Recording};
    throw Error(fmt::format("{} is {}; record one with WEFT=trace or 'weft run'", file.path(),
                            file.size() == 0 ? "empty, not a Weft trace" : "not a Weft trace"));
  }
  if (!whole)
    throw Error(fmt::format("{} is cut off inside its header; copy it again", file.path()));
  if (header.version > Version)
    throw Error(fmt::format("{} has trace format version {}, and Weft {} reads up to version {}; "
                            "use the Weft that recorded it",
                            file.path(), header.version, WEFT_VERSION, Version));
  return header;
}

bool readProcess(const BlockPlace &place, Recording &recording) {
  Bytes payload;
  ProcessHeader header;
  if (!readPayload(recording.file, place, payload) || payload.size() < sizeof header)
    return false;
  std::memcpy(&header, payload.data(), sizeof header);
  recording.start = {header.start.ticks & TickMask, header.start.monotonicNs};
  recording.hasStart = true;

  Process &process = recording.process;
  process.run = header.run;
  process.pid = header.pid;
  process.parentPid = header.parentPid;
  process.snapshot = header.snapshot;
  process.startUnixNs = header.startUnixNs;
  process.usesCycleCounter = header.clock == ClockKind::CycleCounter;
  auto next = payload.cbegin() + sizeof header;
  const auto text = [&] {
    const auto end = std::find(next, payload.cend(), 0);
    return std::string(std::exchange(next, end + (end != payload.cend())), end);
  };
  process.host = text();
  process.program = text();
  process.options = text();
  constexpr std::size_t MaxArguments = 1 << 20;
  while (next != payload.cend() && process.arguments.size() < MaxArguments)
    process.arguments.push_back(text());
  return true;
}

class Indexer {
public:
  Indexer(Recording &recording, Problems &problems)
      : recording_(recording), file_(recording.file), problems_(problems),
        bufferFile_(openBufferFile(file_)), header_(readFileHeader(file_)), scanner_(file_),
        buffers_(file_, bufferFile_.file ? *bufferFile_.file : file_, header_) {}

  void run(FunctionTable &functions) {
    recording_.process.path = file_.path();
    // Version 1 was finished only at a clean exit. A later one has an End block.
    if (finished() && header_.version == 1)
      recording_.process.ending = Process::Ending::Exit;
    recording_.process.isRunning = !finished() && bufferFile_.file && bufferFile_.file->isLocked();
    recording_.process.isRing = header_.isRing != 0;
    scan();
    if (!finished()) {
      // A buffer that a live recorder frees before this is in a chunk that the second scan finds.
      if (bufferFile_.file)
        buffers_.addBufferFile(recording_.process.isRunning);
      buffers_.list();
      scan();
    }
    for (auto &[number, thread] : recording_.threads)
      settle(number, thread);
    if (!finished()) {
      buffers_.recover(recording_.threads, problems_);
      // The recovered events may use names and clock samples that have been written meanwhile.
      takesChunks_ = false;
      scan();
      if (recording_.drops.empty())
        recording_.drops = buffers_.drops();
    }
    std::erase_if(recording_.threads,
                  [](const auto &entry) { return entry.second.chunks.empty(); });
    loadFunctions(functions);
    settleEnding();
    reportDamage();
    reportLoss();
  }

private:
  bool finished() const { return header_.state == FileState::Finished; }

  template <class... Arguments>
  void report(fmt::format_string<Arguments...> text, Arguments &&...arguments) {
    problems_.add(file_.path() + ": " + fmt::format(text, std::forward<Arguments>(arguments)...));
  }

  void scan() {
    fileSize_ = recording_.process.fileBytes = file_.size();
    while (const std::optional<Block> block = scanner_.next(fileSize_))
      add(*block);
  }

  void add(const Block &block) {
    switch (block.type) {
    case BlockType::Process:
      if (!recording_.hasStart)
        readProcess(block.place, recording_);
      break;
    case BlockType::Clock:
      if (ClockSample sample;
          block.place.size == sizeof sample && readPayload(file_, block.place, payload_)) {
        std::memcpy(&sample, payload_.data(), sizeof sample);
        recording_.samples.push_back({sample.ticks & TickMask, sample.monotonicNs});
      } else if (!isBeingWritten(block.place)) {
        report("the clock sample at byte {} is damaged", block.place.offset);
      }
      break;
    case BlockType::Functions:
      functionBlocks_.push_back(block.place);
      break;
    case BlockType::Chunk:
      if (takesChunks_)
        recording_.threads[block.chunk.thread.number].chunks.push_back(
            ChunkEntry::of(block.chunk, block.place));
      break;
    case BlockType::End:
      readEnd(block.place);
      break;
    case BlockType::HookCost:
      if (const auto costs = readArray<HookCost>(block.place, "the cost of a hook"); !costs.empty())
        recording_.hookCost = costs[0];
      break;
    case BlockType::Drops:
      std::ranges::copy(readArray<DropRecord>(block.place, "the list of dropped functions"),
                        std::back_inserter(recording_.drops));
      break;
    case BlockType::BufferFile:
      break;
    case BlockType::Buffers:
      buffers_.addBlock(block.place, fileSize_);
      // The recorder writes the header first, and then makes the file longer in one step.
      if (block.place.offset != fileSize_)
        lastBuffersEnd_ = block.place.end();
      break;
    }
  }

  void settleEnding() {
    Process &process = recording_.process;
    if (!finished() && bufferFile_.file && !process.isRunning &&
        bufferFile_.header.ending < Ending::Signal)
      process.ending = static_cast<Process::Ending>(bufferFile_.header.ending);
    process.finished = process.snapshot != 0 ? finished()
                                             : process.ending != Process::Ending::Unknown &&
                                                   process.ending != Process::Ending::Signal;
  }

  // Empty if the block is damaged.
  template <class Item> std::vector<Item> readArray(const BlockPlace &place, const char *name) {
    if (!readPayload(file_, place, payload_) || payload_.size() < sizeof(Item)) {
      if (!isBeingWritten(place))
        report("{} is damaged", name);
      return {};
    }
    std::vector<Item> items(payload_.size() / sizeof(Item));
    std::memcpy(items.data(), payload_.data(), items.size() * sizeof(Item));
    return items;
  }

  void readEnd(const BlockPlace &place) {
    static_assert(static_cast<int>(Process::Ending::Signal) == static_cast<int>(Ending::Signal));
    const auto ends = readArray<ProcessEnd>(place, "the record of how the process ended");
    if (ends.empty() || ends[0].ending > Ending::Signal)
      return;
    recording_.process.ending = static_cast<Process::Ending>(ends[0].ending);
    recording_.process.signal = static_cast<int>(ends[0].signal);
  }

  // The recorder may have been killed in the middle of its last block, or be there now.
  bool isBeingWritten(const BlockPlace &place) const {
    return !finished() && place.end() >= fileSize_;
  }

  // Orders the chunks, and drops those at the end that are damaged.
  void settle(std::uint32_t number, ThreadRecord &thread) {
    std::ranges::sort(thread.chunks, {}, [](const ChunkEntry &chunk) {
      return std::pair(chunk.sequence, chunk.place.offset);
    });
    for (; !thread.chunks.empty(); thread.chunks.pop_back()) {
      const BlockPlace &place = thread.chunks.back().place;
      if (ChunkHeader header; readPayload(file_, place, payload_) && place.size >= sizeof header) {
        std::memcpy(&header, payload_.data(), sizeof header);
        thread.identity = header.thread;
        thread.nextBuffer = header.nextBuffer;
        thread.ended = (header.flags & ThreadEnded) != 0;
        return;
      }
      // Buffers are freed only once their chunk is whole, so nothing is lost with half of one.
      const bool headerIsCut = place.offset + sizeof(ThreadIdentity) > fileSize_;
      if (!isBeingWritten(place) || !(headerIsCut || buffers_.mayHold(number)))
        problems_.add(damagedChunkProblem(file_, place));
    }
  }

  void loadFunctions(FunctionTable &functions) {
    std::vector<BlockPlace> damaged;
    recording_.ids = functions.load(file_, recording_.process.program, functionBlocks_, damaged);
    for (const BlockPlace &place : damaged)
      if (!isBeingWritten(place))
        report("the function names at byte {} are damaged, so their calls show as (unknown)",
               place.offset);
  }

  bool isBlank(ByteRange range) const {
    std::uint8_t bytes[sizeof(BlockHeader)] = {};
    file_.read(range.begin, bytes);
    return std::ranges::count(bytes, 0) == std::ssize(bytes);
  }

  void reportDamage() {
    if (!hasMagic(header_))
      report("the file header is damaged");
    if (!recording_.hasStart)
      report("the description of the process is missing or damaged");
    for (const ByteRange &range : scanner_.skipped())
      report("bytes {} to {} are damaged and were skipped", range.begin, range.end);

    const ByteRange rest{scanner_.offset(), fileSize_};
    if (finished() && fileSize_ < header_.finishedSize)
      report("the file is cut short: {} of its {} bytes are missing",
             header_.finishedSize - fileSize_, header_.finishedSize);
    else if (lastBuffersEnd_ > fileSize_ && !buffers_.isChanging())
      report("the file is cut short, so its latest events may be missing");
    else if (rest.begin < rest.end && (finished() || (rest.end - rest.begin > sizeof(BlockHeader) &&
                                                      !isBlank(rest) && !buffers_.isChanging())))
      report("bytes {} to {} are damaged and were skipped", rest.begin, rest.end);
  }

  void reportLoss() {
    const bool countsInBuffers = !finished() && bufferFile_.file;
    const std::uint64_t lost =
        header_.lostEvents + (countsInBuffers ? bufferFile_.header.lostEvents : 0);
    const auto reason =
        static_cast<int>(countsInBuffers ? bufferFile_.header.lossReason : header_.lossReason);
    recording_.process.lostEvents = lost;
    if (reason != 0)
      report("recording stopped early ({}), and at least {} events were lost",
             lossText(reason) ? lossText(reason) : std::strerror(reason), lost);
    else if (lost != 0)
      report("{} events were lost{}", lost,
             header_.version == 1
                 ? " while recording"
                 : ", as the writer was stopped or killed, or the file was truncated");
    if (!finished() && !bufferFile_.file && !bufferFile_.path.empty())
      report("its latest events are missing: they were in {}, which belongs beside it until it is "
             "finished",
             bufferFile_.path);
  }

  Recording &recording_;
  const File &file_;
  Problems &problems_;
  // Opened first, as the writer removes it just after it marks the trace finished.
  const BufferFile bufferFile_;
  const FileHeader header_;
  BlockScanner scanner_;
  RawBuffers buffers_;
  std::vector<BlockPlace> functionBlocks_;
  Bytes payload_;
  std::uint64_t fileSize_ = 0;
  std::uint64_t lastBuffersEnd_ = 0;
  bool takesChunks_ = true;
};

} // namespace

bool isTraceFile(const std::string &path) {
  try {
    FileHeader header{};
    File(path).readObject(0, header);
    return hasMagic(header);
  } catch (const Error &) {
    return false;
  }
}

Process peekProcess(const std::string &path) {
  Recording recording(path);
  if (recording.file.size() == 0)
    awaitWriter(recording.file);
  readFileHeader(recording.file);
  const std::optional<Block> first = BlockScanner(recording.file).next(recording.file.size());
  if (first && first->type == BlockType::Process)
    readProcess(first->place, recording);
  recording.process.path = path;
  return recording.process;
}

std::unique_ptr<Recording> indexRecording(const std::string &path, FunctionTable &functions,
                                          Problems &problems) {
  auto recording = std::make_unique<Recording>(path);
  awaitWriter(recording->file);
  Indexer(*recording, problems).run(functions);
  return recording;
}

std::string damagedChunkProblem(const File &file, const BlockPlace &place) {
  return fmt::format("{}: the chunk at byte {} is damaged, so its calls are missing", file.path(),
                     place.offset - sizeof(BlockHeader));
}

} // namespace weft::reader
