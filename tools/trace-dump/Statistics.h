// Counts and times for each function, and for each pair of caller and callee.
#pragma once

#include "tools/trace-dump/Histogram.h"
#include "tools/trace-dump/PairIndex.h"

#include <weft/reader.hpp>

namespace weft::dump {

class Statistics : public reader::Visitor {
public:
  struct Row {
    const reader::Function *function; // in a group, the first that was seen
    std::uint64_t calls = 0;
    std::uint64_t totalNs = 0; // a call inside another of the same row adds nothing
    std::uint64_t selfNs = 0;
    std::uint64_t throws = 0; // calls left by an exception
    Histogram durations;
    std::uint32_t openCalls = 0;
    bool estimated = false;
  };

  static constexpr std::uint32_t NoCaller = UINT32_MAX;

  struct Edge {
    std::uint32_t caller, callee; // rows
    std::uint64_t calls = 0;
    std::uint64_t totalNs = 0; // a call inside another along the same edge adds nothing
    std::uint32_t openCalls = 0;
    bool estimated = false;
  };

  // A row for each function that is visited.
  explicit Statistics(const reader::Trace &trace);
  // A row for each group that is. `groups` gives each function a number below the count of them.
  explicit Statistics(std::vector<std::uint32_t> groups);

  void enter(const reader::Call &call) override;
  void leave(const reader::Call &call) override;
  void abandon(const reader::Call &call) override;

  // In the order in which they were first seen.
  const std::vector<Row> &rows() const { return rows_; }
  const std::vector<Edge> &edges() const { return edges_; }

  // Starts again, in time proportional to the rows.
  void clear();

private:
  static constexpr std::uint32_t NoRow = UINT32_MAX;

  void addEdge(std::uint32_t caller, const reader::Function &callee);

  std::vector<std::uint32_t> groups_;
  std::vector<std::uint32_t> rowOfGroup_;
  std::vector<Row> rows_;
  std::vector<Edge> edges_;
  PairIndex edgeIndex_; // of a caller's row and a callee's group
  std::vector<std::uint32_t> openEdges_;
  std::uint32_t currentRow_ = NoCaller;
};

} // namespace weft::dump
