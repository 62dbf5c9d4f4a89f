// Saves the threads' rings to files of their own, on the writer thread, and keeps the newest few.
// An int result is zero or an error number.
#pragma once

#include "runtime/record/Blocks.h"

namespace weft {

class Snapshots {
public:
  std::uint32_t nextNumber() const { return taken_ + 1; }

  // Copies the rings, which turn fast. Whoever asked for the snapshot need wait for no more.
  void begin(const TraceFile &file, const Array<ThreadLog *> &logs);
  // Writes the snapshot that was begun, if there is one. A failure removes its file.
  int complete(BlockWriter &blocks, const Preamble &preamble, std::size_t mostKept);

private:
  int write(BlockWriter &blocks, const Preamble &preamble);

  std::uint32_t taken_ = 0;
  bool isBegun_ = false;
  bool isWhole_ = false;
  TraceFile file_;
  format::ClockSample end_{};
  Array<LogCopy *> copies_;
  Array<TraceFile> kept_; // oldest first
};

} // namespace weft
