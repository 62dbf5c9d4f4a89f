// What stands behind a Trace.
#pragma once

#include "tools/reader/Recording.h"

namespace weft::reader {

// Where a thread's events are.
struct ThreadSource {
  const Recording *recording;
  const ThreadRecord *record;

  bool decode(const ChunkEntry &entry, DecodedChunk &chunk) const {
    return decodeChunk(recording->file, entry, *recording->ids, recording->clock, chunk);
  }
};

struct TraceData {
  FunctionTable functions;
  std::vector<std::unique_ptr<Recording>> recordings;
  std::vector<Process> processes; // one for each recording
  std::vector<Thread> threads;
  std::vector<ThreadSource> sources; // one for each thread
  std::vector<std::string> snapshotsLeftOut;
  std::vector<Drop> drops;
  Problems problems;
  std::size_t chunks = 0;
  bool hasSeveralHosts = false;
};

} // namespace weft::reader
