// What a trace alone cannot tell: whether its process and its writer are still at work.
#pragma once

#include "common/format/BufferFile.h"
#include "tools/reader/Recording.h"

namespace weft::reader {

struct BufferFile {
  std::string path;           // empty if the trace names none
  std::unique_ptr<File> file; // null if it is gone, or is another trace's
  format::BufferFileHeader header{};
};
BufferFile openBufferFile(const File &trace);

// The writer finishes a trace just after its process has died, and a snapshot just after it is taken.
void awaitWriter(const File &trace);

// How long a process that is running has been recording.
std::uint64_t ageOf(const Recording &recording);

} // namespace weft::reader
