// What one profile has found: each thread's counters, and a tree of the sampled stacks.
// Its user serialises all of this, in a RuntimeScope.
#pragma once

#include "common/support/PairMap.h"
#include "runtime/aspects/profile/LogWriter.h"
#include "runtime/aspects/profile/Sampler.h"
#include "runtime/core/CallCounts.h"
#include "runtime/core/Slot.h"
#include "runtime/platform/Loader.h"

namespace weft {

class ProfileLog {
public:
  // With a collector the log is shared with that `weft profile`. Returns zero, or the error number.
  int open(std::uint64_t collector, const char *pointcut);
  void close();
  // For a forked child, which may have caught the log in the middle of a change.
  void abandonParents();

  bool isOpen() const { return writer_.isOpen(); }
  profile::LogHeader &header() const { return writer_.header(); }
  void copyTo(Array<std::uint8_t> &bytes) const { writer_.copyTo(bytes); }

  // `table` is this thread's, and is replaced if it is missing or too small.
  void count(const Site &site, CountTable *&table);
  // Functions count as selected if they have this advice.
  void addSample(const Sample &sample, const Slot &advice);
  void noteProcessTime();

private:
  struct Node {
    profile::NodeRecord *record;
    std::uint32_t number;
  };

  // Returns its id, or zero.
  std::uint32_t addFunction(const Site &site, bool isSelected);
  std::uint32_t addFile(const dl_phdr_info &binary);
  const Node *calleeOf(std::uint32_t caller, std::uintptr_t address, const Site *site,
                       const Slot &advice);

  LogWriter writer_;
  std::uint64_t processNsAtStart_ = 0;
  PairMap<bool> functions_;
  PairMap<std::uint32_t> files_;
  PairMap<Node> nodes_;
  std::uint32_t fileCount_ = 0, nodeCount_ = 0;
  // For one sample.
  Array<std::uint32_t> keptFrames_;
  struct {
    const void *segments;
    std::uint32_t number;
  } latestFile_{};
};

} // namespace weft
