// What `trace-dump report --function` adds: how long calls took, and which took longest.
#pragma once

#include "tools/trace-dump/Query.h"
#include "tools/trace-dump/Statistics.h"

namespace weft::dump {

class Latency : public Statistics {
public:
  Latency(const reader::Trace &trace, reader::FunctionSet functions, std::size_t slowestKept);

  void beginThread(const reader::Thread &thread) override { thread_ = &thread; }
  void leave(const reader::Call &call) override;
  void abandon(const reader::Call &call) override;

  const reader::FunctionSet &functions() const { return functions_; }
  bool empty() const { return slowest_.empty(); }

  // `options` go into the commands that replay the slowest calls.
  void printText(cli::Output &out, const QueryOptions &options) const;
  std::string jsonMembers(const QueryOptions &options) const;

private:
  struct SlowCall {
    std::uint64_t durationNs, startNs, endNs;
    const reader::Thread *thread;
    bool estimated;
    const reader::Function *function;
    const char *signature;
    std::string entryData, resultData;
  };

  void add(const reader::Call &call);
  std::vector<SlowCall> slowestFirst() const;
  static bool isSlower(const SlowCall &one, const SlowCall &other);
  static std::string replayCommand(const SlowCall &call, const QueryOptions &options);

  const reader::FunctionSet functions_;
  const std::size_t slowestKept_;
  const reader::Thread *thread_ = nullptr;
  Histogram durations_;
  std::vector<SlowCall> slowest_; // a heap, with the quickest of them first
  bool estimated_ = false;
};

} // namespace weft::dump
