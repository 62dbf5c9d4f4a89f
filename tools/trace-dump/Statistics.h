// Counts and times for each function, and for each pair of caller and callee.
#pragma once

#include "tools/trace-dump/Histogram.h"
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
    Histogram durations;
    std::uint64_t throws = 0; // calls left by an exception
  };

  // A row for each function that is visited.
  explicit RowStatistics(const reader::Trace &trace);
  // A row for each group that is. `groups` gives each function a number below the count of them.
  explicit RowStatistics(std::vector<std::uint32_t> groups);
  RowStatistics(const RowStatistics &) = delete;

  void enter(const reader::Call &call) override;
  void leave(const reader::Call &call) override;
  void abandon(const reader::Call &call) override;

  // In the order in which they were first seen.
  const std::deque<Row> &rows() const { return rows_; }

  // Starts again, in time proportional to what was seen.
  virtual void clear();

protected:
  void addLeafCall(const reader::Call &call);
  const Row &rowOf(const reader::Function &function) const {
    return *rowOfFunction_[function.index];
  }

private:
  // A call's time replaces whatever calls inside it have added to the total.
  struct OpenCall {
    Row *row;
    std::uint64_t totalNsBefore;
  };

  void prepareAndEnter(const reader::Call &call);
  static void finishUnusualCall(const reader::Call &call, Row &row);

  std::vector<std::uint32_t> groups_;
  std::vector<Row *> rowOfGroup_, rowOfFunction_;
  std::vector<std::uint32_t> functionsSeen_;
  std::deque<Row> rows_;
  std::vector<OpenCall> open_{1};
  OpenCall *top_ = open_.data();
};

// Takes a shortcut past enter() and leave(), so nothing may add to those.
class QuickRowStatistics final : public RowStatistics {
public:
  using RowStatistics::RowStatistics;

  void enterAndLeave(const reader::Call &call) override { addLeafCall(call); }
};

class Statistics : public RowStatistics {
public:
  static constexpr std::uint32_t NoCaller = UINT32_MAX;

  struct Edge {
    std::uint32_t caller, callee; // rows
    std::uint64_t calls = 0;
    std::uint64_t totalNs = 0; // a call inside another along the same edge adds nothing
    bool estimated = false;
  };

  using RowStatistics::RowStatistics;

  void enter(const reader::Call &call) override;
  void leave(const reader::Call &call) override;
  void clear() override;

  // In the order in which they were first seen. Two groups have an edge for each pair of functions.
  const std::vector<Edge> &edges() const { return edges_; }

private:
  std::uint32_t addEdge(const reader::Call &call);

  std::vector<Edge> edges_;
  PairIndex edgeIndex_; // of two functions
  // Each open call's edge, and that edge's total before it.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> openEdges_;
};

} // namespace weft::dump
