// What a run's files may take of the disk. Any thread may use it.
#pragma once

#include "common/format/Format.h"
#include "runtime/platform/Files.h"
#include "runtime/support/Mutex.h"
#include "writer/Start.h"

namespace weft::writer {

// A file in the run's folder that is no longer written.
struct KeptFile {
  char name[256];
  std::uint64_t inode;
  std::uint64_t bytes;
};

class Disk {
public:
  // In the order in which they give way.
  enum Kind : std::uint8_t { Ended, Snapshot, Crashed, KindCount };

  explicit Disk(const Settings &settings) : settings_(settings) {}

  // Counts what an earlier writer of this run has left.
  void adoptEarlierFiles();

  // Asks for room on the file system of `descriptor`. Returns zero, or a LossReason.
  int take(int descriptor, std::uint64_t bytes);
  void takeRegardless(std::uint64_t bytes);
  void giveBack(std::uint64_t bytes);

  // A ring keeps only the newest few of each kind, so its total does not grow with its processes.
  void keep(const KeptFile &file, Kind kind);
  // Unless its name has gone to another file.
  void remove(const KeptFile &file);

private:
  void removeOldest(Kind kind);
  bool leavesReserve(int descriptor, std::uint64_t bytes);

  const Settings &settings_;
  std::atomic<std::uint64_t> used_ = 0;
  std::atomic<std::uint64_t> reserve_ = 0;
  Mutex mutex_;
  Array<KeptFile> kept_[KindCount]; // oldest first
};

} // namespace weft::writer
