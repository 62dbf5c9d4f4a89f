// Counts and times for each function, and for each pair of caller and callee.
#pragma once

#include "tools/trace-dump/Histogram.h"
#include "tools/trace-dump/HookTime.h"
#include "tools/trace-dump/PairIndex.h"

#include <weft/reader.hpp>

#include <deque>

namespace weft::dump {

// Rows alone.
class RowStatistics : public reader::Visitor {
public:
  struct Row {
    const reader::Function *function; // in a group, the first that was seen
    std::uint32_t index;
    bool estimated = false;
    std::uint64_t calls = 0;
    std::uint64_t totalNs = 0; // a call inside another of the same row adds nothing
    std::uint64_t selfNs = 0;
    std::uint64_t totalHookPs = 0, selfHookPs = 0; // the hooks' part of those two
    Histogram durations;
    std::uint64_t throws = 0; // calls left by an exception
  };

  // A row for each function that is visited.
  explicit RowStatistics(const reader::Trace &trace);
  // A row for each group that is. `groups` gives each function a number below the count of them.
  explicit RowStatistics(std::vector<std::uint32_t> groups);
  RowStatistics(const RowStatistics &) = delete;

  [[gnu::always_inline]] void enter(const reader::Call &call) override {
    if (!rowOfFunction_[call.function->index] || top_ == lastOpen_) [[unlikely]]
      prepareFor(*call.function);
    Row *const row = rowOfFunction_[call.function->index];
    *++top_ = {row, row->totalNs, row->totalHookPs};
  }

  [[gnu::always_inline]] void leave(const reader::Call &call) override {
    const OpenCall open = *top_--;
    Row &row = *open.row;
    const std::uint64_t ns = call.durationNs();
    row.totalNs = open.totalNsBefore + ns;
    row.selfNs += ns - call.calleesNs;
    row.totalHookPs = open.totalHookPsBefore + call.hookPs;
    row.selfHookPs += call.selfHookPs();
    row.estimated |= call.estimated;
    // A call that was suspended, or began before a ring's window, has details.
    if (call.details || call.exit == reader::Exit::Throw || call.inherited) [[unlikely]]
      return finishUnusualCall(call, row);
    ++row.calls;
    row.durations.add(ns);
  }

  void abandon(const reader::Call &call) override;

  // In the order in which they were first seen.
  const std::deque<Row> &rows() const { return rows_; }

  // Starts again, in time proportional to what was seen.
  virtual void clear();

protected:
  const Row &rowOf(const reader::Function &function) const {
    return *rowOfFunction_[function.index];
  }

private:
  // A call's time replaces whatever calls inside it have added to the total.
  struct OpenCall {
    Row *row;
    std::uint64_t totalNsBefore, totalHookPsBefore;
  };

  // What is rare stays out of enter() and leave(), which take much of a report's time. The call is
  // copied so that they can keep theirs in registers.
  void prepareFor(const reader::Function &function);
  static void finishUnusualCall(reader::Call call, Row &row);

  std::vector<std::uint32_t> groups_;
  std::vector<Row *> rowOfGroup_, rowOfFunction_;
  std::vector<std::uint32_t> functionsSeen_;
  std::deque<Row> rows_;
  std::vector<OpenCall> open_{1};
  OpenCall *top_ = open_.data(), *lastOpen_ = top_;
};

class Statistics : public RowStatistics {
public:
  static constexpr std::uint32_t NoCaller = UINT32_MAX;

  struct Edge {
    std::uint32_t caller, callee; // rows
    std::uint64_t calls = 0;
    std::uint64_t totalNs = 0; // a call inside another along the same edge adds nothing
    std::uint64_t totalHookPs = 0;
    bool estimated = false;
  };

  using RowStatistics::RowStatistics;

  [[gnu::always_inline]] void enter(const reader::Call &call) override {
    RowStatistics::enter(call);
    std::uint32_t edge =
        edgeIndex_.find(call.caller ? call.caller->index : NoCaller, call.function->index);
    if (edge == PairIndex::Absent) [[unlikely]]
      edge = addEdge(call.caller, *call.function);
    openEdges_.push_back({edge, edges_[edge].totalNs, edges_[edge].totalHookPs});
  }

  [[gnu::always_inline]] void leave(const reader::Call &call) override {
    const auto [index, totalNsBefore, totalHookPsBefore] = openEdges_.back();
    openEdges_.pop_back();
    Edge &edge = edges_[index];
    edge.calls += call.isFirstStretch();
    edge.totalNs = totalNsBefore + call.durationNs();
    edge.totalHookPs = totalHookPsBefore + call.hookPs;
    edge.estimated |= call.estimated;
    RowStatistics::leave(call);
  }

  void clear() override;

  // In the order in which they were first seen. Two groups have an edge for each pair of functions.
  const std::vector<Edge> &edges() const { return edges_; }

private:
  std::uint32_t addEdge(const reader::Function *caller, const reader::Function &callee);

  std::vector<Edge> edges_;
  PairIndex edgeIndex_; // of two functions
  // Each open call's edge, and that edge's totals before it.
  struct OpenEdge {
    std::uint32_t index;
    std::uint64_t totalNsBefore, totalHookPsBefore;
  };
  std::vector<OpenEdge> openEdges_;
};

} // namespace weft::dump
