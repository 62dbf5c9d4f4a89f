// The index of one trace file: its process, its clock, and each thread's chunks in order.
#pragma once

#include "tools/reader/Chunk.h"

#include <map>
#include <set>

namespace weft::reader {

// What is lost or damaged, each said once.
class Problems {
public:
  void add(const std::string &line) {
    if (seen_.insert(line).second)
      lines_.push_back(line);
  }
  const std::vector<std::string> &lines() const { return lines_; }

private:
  std::vector<std::string> lines_;
  std::set<std::string> seen_;
};

struct ThreadRecord {
  // These three come from the last chunk, which is intact.
  format::ThreadIdentity identity{};
  std::uint32_t nextBuffer = 0;
  bool ended = false;
  std::vector<ChunkEntry> chunks;
};

struct Recording {
  explicit Recording(const std::string &path) : file(path) {}

  File file;
  Process process; // but for its place on the time line
  format::ClockSample start{};
  bool hasStart = false;
  std::vector<format::ClockSample> samples;
  Clock clock;
  format::HookCost hookCost{};
  std::vector<format::DropRecord> drops;
  std::shared_ptr<const FunctionIds> ids;
  std::map<std::uint32_t, ThreadRecord> threads; // by number; none is empty
};

// Reads only the start of the file. Throws Error if it is not a trace that can be read.
Process peekProcess(const std::string &path);

// Throws as peekProcess does. Leaves the clock to be set.
std::unique_ptr<Recording> indexRecording(const std::string &path, FunctionTable &functions,
                                          Problems &problems);

std::string damagedChunkProblem(const File &file, const BlockPlace &place);

} // namespace weft::reader
