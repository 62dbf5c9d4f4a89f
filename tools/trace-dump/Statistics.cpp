#include "tools/trace-dump/Statistics.h"

#include <numeric>

namespace weft::dump {

Statistics::Statistics(const reader::Trace &trace)
    : Statistics(std::vector<std::uint32_t>(trace.functions().size())) {
  std::iota(groups_.begin(), groups_.end(), 0);
}

Statistics::Statistics(std::vector<std::uint32_t> groups)
    : groups_(std::move(groups)), rowOfGroup_(groups_.size(), NoRow) {}

[[gnu::noinline]] void Statistics::addEdge(std::uint32_t caller, const reader::Function &callee) {
  std::uint32_t &row = rowOfGroup_[groups_[callee.index]];
  if (row == NoRow) {
    row = rows_.size();
    rows_.push_back({&callee});
  }
  edges_.push_back({caller, row});
}

void Statistics::enter(const reader::Call &call) {
  const std::uint32_t index = edgeIndex_(currentRow_, groups_[call.function->index]);
  if (index == edges_.size()) [[unlikely]]
    addEdge(currentRow_, *call.function);
  Edge &edge = edges_[index];
  Row &row = rows_[edge.callee];
  const bool counts = call.isFirstStretch();
  edge.calls += counts;
  row.calls += counts;
  ++edge.openCalls;
  ++row.openCalls;
  currentRow_ = edge.callee;
  openEdges_.push_back(index);
}

void Statistics::leave(const reader::Call &call) {
  Edge &edge = edges_[openEdges_.back()];
  Row &row = rows_[currentRow_];
  openEdges_.pop_back();
  currentRow_ = edge.caller;
  const std::uint64_t ns = call.durationNs();
  edge.totalNs += ns * (--edge.openCalls == 0);
  row.totalNs += ns * (--row.openCalls == 0);
  row.selfNs += call.selfNs();
  if (call.estimated || call.exit == reader::Exit::Throw) [[unlikely]] {
    edge.estimated |= call.estimated;
    row.estimated |= call.estimated;
    row.throws += call.exit == reader::Exit::Throw;
  }
  if (call.isLastStretch())
    row.durations.add(call.runningNs());
}

void Statistics::abandon(const reader::Call &call) {
  if (call.isLastStretch())
    rows_[rowOfGroup_[groups_[call.function->index]]].durations.add(call.runningNs());
}

void Statistics::clear() {
  for (const Row &row : rows_)
    rowOfGroup_[groups_[row.function->index]] = NoRow;
  rows_.clear();
  edges_.clear();
  edgeIndex_ = {};
}

} // namespace weft::dump
