// The names of the functions that have been selected for the trace, as Functions blocks. A forked
// child inherits them, and sends them all again. Everything here needs a RuntimeScope.
#pragma once

#include "runtime/core/Binaries.h"
#include "runtime/record/WriterLink.h"

namespace weft {

// Adds those that are new. It needs the registry's lock. False if memory ran out.
bool addTraceNames(const Binary &binary, std::span<const Site *const> sites);

struct NameBlocks;

// How many of them one trace has been sent.
class NameSender {
public:
  // What an absent writer does not take now is sent by a later call.
  void sendNew(WriterLink &link);
  bool isBehind() const { return isBehind_; }

private:
  const NameBlocks *latest_ = nullptr;
  std::size_t bytesSent_ = 0; // of the latest
  std::atomic<bool> isBehind_ = false;
};

} // namespace weft
