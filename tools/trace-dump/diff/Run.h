// One side of a diff: a trace, its counts and times, and a fingerprint of what each thread did.
#pragma once

#include "tools/reader/TextMap.h"
#include "tools/trace-dump/Query.h"
#include "tools/trace-dump/Statistics.h"

namespace weft::dump {

// Numbers the functions of both runs by name and parameters. Files, lines and symbols change from
// one build to the next.
class FunctionKeys {
public:
  // Indexed by Function::index.
  std::vector<std::uint32_t> of(const reader::Trace &trace);

private:
  reader::TextMap keys_;
};

struct Fingerprint {
  const reader::Thread *thread;
  std::uint64_t whole = 0;
  // Of its first function alone, and then of its first 1, 2, 4, ... events.
  std::vector<std::uint64_t> beginnings;
};

// What a note or an exception says, without its place in the source.
std::string comparableNote(std::string_view data, bool withValues);

struct Run {
  Run(const Filters &filters, const std::string &path, FunctionKeys &functionKeys);

  // Fills in `statistics` and `threads`.
  void read(bool withValues);

  std::string path;
  Query query;
  std::vector<std::uint32_t> keys;
  RowStatistics statistics;         // a row for each key
  std::vector<Fingerprint> threads; // those with selected events, in the order in which they began
};

// Either is null if the other has no partner.
struct ThreadPair {
  const reader::Thread *first, *second;
};

// The threads that may differ. Ids and the order of starting say little about which thread is which,
// so each is paired with the one that goes the same way for longest.
std::vector<ThreadPair> pairUnequalThreads(const Run &first, const Run &second);

} // namespace weft::dump
