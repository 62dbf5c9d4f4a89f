// Writes trace files with the recorder's own encoder, from events whose times the test chooses.
#pragma once

#include "common/format/BlockBuilder.h"
#include "tools/reader/Recovery.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace weft::test {

using format::RawEvent;
using format::RawKind;
using format::RawSlot;

// A tick is a nanosecond, and a process starts at this one.
constexpr std::uint64_t FirstTick = 1'000'000;
// For an event at which the clock was not read.
constexpr std::uint64_t Untimed = -FirstTick;

// Tests write events as version 1 did, which gives each one place in an array.
inline std::vector<RawSlot> slotsOf(std::span<const RawEvent> events) {
  return reader::fromVersion1(
      {reinterpret_cast<const RawSlot *>(events.data()), 2 * events.size()});
}

// The events of one thread. Times count from the start of its process.
class Script {
public:
  Script &enter(std::uint32_t function, std::uint64_t ns, RawKind kind = RawKind::Enter) {
    stack().push_back(function);
    return add(kind, function, ns);
  }
  Script &leave(std::uint64_t ns, RawKind kind = RawKind::Return) {
    add(kind, stack().back(), ns);
    stack().pop_back();
    return *this;
  }
  Script &call(std::uint32_t function, std::uint64_t startNs, std::uint64_t endNs) {
    return enter(function, startNs).leave(endNs);
  }
  Script &note(std::uint64_t ns) { return add(RawKind::Note, 0, ns); }

  // Attaches at most 15 bytes to the last event.
  Script &with(std::string_view data) {
    RawEvent slot{.what = data.size() << 4 | static_cast<unsigned>(RawKind::Payload)};
    data.copy(reinterpret_cast<char *>(&slot) + 1, data.size());
    events.push_back(slot);
    return *this;
  }

  // Stack 0 is the thread's own, and the others are fibers'.
  Script &switchTo(unsigned fiber, std::uint64_t ns) {
    add(RawKind::SwitchAway, 0, ns, 32);
    fiber_ = fiber;
    return stack().empty() ? *this : add(RawKind::SwitchBack, 0, ns, 32);
  }

  std::vector<RawEvent> events;

private:
  std::vector<std::uint32_t> &stack() { return stacks_[fiber_]; }

  Script &add(RawKind kind, std::uint32_t function, std::uint64_t ns, unsigned below = 0) {
    const std::uintptr_t address =
        ((std::uintptr_t{64} - fiber_) << 28) - 64 * stack().size() - below;
    events.push_back({RawEvent::describe(kind, function, address), FirstTick + ns});
    return *this;
  }

  std::map<unsigned, std::vector<std::uint32_t>> stacks_;
  unsigned fiber_ = 0;
};

// A thread's tid is 100 more than its number.
class TraceBuilder {
public:
  struct Identity {
    std::uint32_t pid = 7;
    std::uint32_t snapshot = 0;
    std::uint64_t run = 1;
    std::uint64_t startUnixNs = 1'700'000'000'000'000'000;
    std::uint64_t startMonotonicNs = FirstTick;
    std::string host = "here";
    std::string program = "/bin/program";
    bool isRing = false;
  };

  TraceBuilder() : TraceBuilder(Identity{}) {}
  explicit TraceBuilder(const Identity &identity) : identity_(identity) {
    builder_.addProcess({.run = identity.run,
                         .start = {FirstTick, identity.startMonotonicNs},
                         .startUnixNs = identity.startUnixNs,
                         .pid = identity.pid,
                         .snapshot = identity.snapshot},
                        identity.host + '\0' + identity.program + '\0' + '\0');
    take();
  }

  // They get the ids from 1 up.
  void addFunctions(const std::vector<FunctionFacts> &functions) {
    builder_.beginFunctions(identity_.program, true);
    for (const FunctionFacts &facts : functions)
      builder_.addFunction(++lastId_, facts);
    builder_.endFunctions();
    take();
  }
  // Named f1, f2 and so on.
  void addFunctions(std::uint32_t count) {
    std::vector<std::string> names(count);
    std::vector<FunctionFacts> functions;
    for (std::string &name : names) {
      name = 'f' + std::to_string(lastId_ + functions.size() + 1);
      functions.push_back({.symbol = name.c_str(), .name = name.c_str()});
    }
    addFunctions(functions);
  }

  void addHookCost(float ns) {
    builder_.addHookCost({.callNs = ns});
    take();
  }

  void addDrops(const std::vector<format::DropRecord> &drops) {
    builder_.addDrops({reinterpret_cast<const std::uint8_t *>(drops.data()),
                       drops.size() * sizeof(format::DropRecord)});
    take();
  }

  void addClock(std::uint64_t ns) {
    builder_.addClock({FirstTick + ns, identity_.startMonotonicNs + ns});
    take();
  }

  void addChunk(std::uint32_t number, std::span<const RawEvent> events, std::uint32_t flags = 0) {
    Thread &thread = threads_[number];
    format::EncodedChunk chunk{};
    const std::vector<RawSlot> slots = slotsOf(events);
    const std::span run(slots);
    format::encodeChunk(thread.history, {&run, 1}, chunk);
    chunk.header.thread = {number, 100 + number, "worker"};
    chunk.header.sequence = thread.chunks++;
    chunk.header.nextBuffer = ++thread.buffers;
    chunk.header.flags |= flags;
    builder_.addChunk(chunk);
    take();
  }

  // As a dead process leaves its last events.
  void addBuffer(std::uint32_t number, std::span<const RawEvent> events) {
    const format::BufferHeader header{{number, 100 + number, "worker"}, threads_[number].buffers++};
    buffers_.append(textOf(format::bytesOf(header)));
    buffers_.append(reinterpret_cast<const char *>(events.data()), events.size_bytes());
    buffers_.append(-buffers_.size() % format::BufferBytes, '\0');
  }

  // Finished, unless it has buffers.
  std::string bytes() const {
    format::FileHeader header = format::newFileHeader();
    // That version keeps its buffers in the trace itself.
    header.version = 1;
    header.isRing = identity_.isRing;
    std::string file(sizeof header, '\0');
    for (const std::string &block : blocks)
      file += block;
    if (buffers_.empty()) {
      header.state = format::FileState::Finished;
      header.finishedSize = file.size();
    } else {
      const std::string padding(-(file.size() + sizeof(format::BlockHeader)) % 4096, '\0');
      format::BlockHeader block{format::BlockMarker, format::BlockType::Buffers,
                                static_cast<std::uint32_t>(padding.size() + buffers_.size())};
      block.headerChecksum = headerChecksum(block);
      file += textOf(format::bytesOf(block));
      file += padding + buffers_;
    }
    return file.replace(0, sizeof header, textOf(format::bytesOf(header)));
  }

  std::vector<std::string> blocks;

private:
  struct Thread {
    format::ThreadHistory history;
    std::uint32_t chunks = 0, buffers = 0;
  };

  static std::string textOf(std::span<const std::uint8_t> bytes) {
    return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
  }

  void take() {
    blocks.push_back(textOf(builder_.bytes()));
    builder_.clear();
  }

  Identity identity_;
  format::BlockBuilder builder_;
  std::map<std::uint32_t, Thread> threads_;
  std::string buffers_;
  std::uint32_t lastId_ = 0;
};

// A folder that is removed with this object.
class Folder {
public:
  Folder() : path_(std::filesystem::temp_directory_path() / "weft-test-XXXXXX") {
    if (!mkdtemp(path_.data()))
      std::abort();
  }
  Folder(const Folder &) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string &path() const { return path_; }

  // Returns the file's path.
  std::string write(const std::string &bytes, const std::string &name = "test.weft") const {
    std::string path = path_ + '/' + name;
    // Some file systems write a file to disk when it is truncated and filled again.
    std::filesystem::remove(path);
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

private:
  std::string path_;
};

} // namespace weft::test
