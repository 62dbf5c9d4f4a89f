#include "tools/trace-dump/Statistics.h"

#include <numeric>

namespace weft::dump {

RowStatistics::RowStatistics(const reader::Trace &trace)
    : RowStatistics(std::vector<std::uint32_t>(trace.functions().size())) {
  std::iota(groups_.begin(), groups_.end(), 0);
}

RowStatistics::RowStatistics(std::vector<std::uint32_t> groups)
    : groups_(std::move(groups)), rowOfGroup_(groups_.size()), rowOfFunction_(groups_.size()) {}

// What is rare stays out of enter() and leave(), which take much of a report's time.
[[gnu::noinline]] void RowStatistics::prepareAndEnter(const reader::Call &call) {
  if (top_ == &open_.back()) {
    const std::size_t depth = open_.size() - 1;
    open_.resize(2 * open_.size());
    top_ = &open_[depth];
  }
  if (const std::uint32_t function = call.function->index; !rowOfFunction_[function]) {
    Row *&row = rowOfGroup_[groups_[function]];
    if (!row)
      row = &rows_.emplace_back(Row{call.function, static_cast<std::uint32_t>(rows_.size())});
    rowOfFunction_[function] = row;
    functionsSeen_.push_back(function);
  }
  RowStatistics::enter(call);
}

void RowStatistics::enter(const reader::Call &call) {
  Row *const row = rowOfFunction_[call.function->index];
  if (!row || top_ == &open_.back()) [[unlikely]]
    return prepareAndEnter(call);
  *++top_ = {row, row->totalNs};
}

void RowStatistics::leave(const reader::Call &call) {
  const OpenCall open = *top_--;
  Row &row = *open.row;
  const std::uint64_t ns = call.durationNs();
  row.totalNs = open.totalNsBefore + ns;
  row.selfNs += ns - call.calleesNs;
  // A call that was suspended, or began before a ring's window, has details.
  if (call.details || call.exit == reader::Exit::Throw || call.inherited) [[unlikely]]
    return finishUnusualCall(call, row);
  row.estimated |= call.estimated;
  ++row.calls;
  row.durations.add(ns);
}

void RowStatistics::addLeafCall(const reader::Call &call) {
  Row *const row = rowOfFunction_[call.function->index];
  if (!row) [[unlikely]]
    return Visitor::enterAndLeave(call);
  const std::uint64_t ns = call.durationNs();
  row->totalNs += ns;
  row->selfNs += ns;
  row->estimated |= call.estimated;
  ++row->calls;
  row->durations.add(ns);
}

[[gnu::noinline]] void RowStatistics::finishUnusualCall(const reader::Call &call, Row &row) {
  row.estimated |= call.estimated;
  row.totalNs += call.wholeNs() - call.durationNs();
  row.calls += call.isFirstStretch();
  row.throws += call.exit == reader::Exit::Throw;
  if (call.isLastStretch())
    row.durations.add(call.runningNs());
}

void RowStatistics::abandon(const reader::Call &call) {
  if (call.isLastStretch())
    rowOfFunction_[call.function->index]->durations.add(call.runningNs());
}

void RowStatistics::clear() {
  for (const std::uint32_t function : functionsSeen_)
    rowOfFunction_[function] = rowOfGroup_[groups_[function]] = nullptr;
  functionsSeen_.clear();
  rows_.clear();
}

[[gnu::noinline]] std::uint32_t Statistics::addEdge(const reader::Call &call) {
  edges_.push_back(
      {call.caller ? rowOf(*call.caller).index : NoCaller, rowOf(*call.function).index});
  return edgeIndex_.add(call.caller ? call.caller->index : NoCaller, call.function->index);
}

void Statistics::enter(const reader::Call &call) {
  RowStatistics::enter(call);
  std::uint32_t edge =
      edgeIndex_.find(call.caller ? call.caller->index : NoCaller, call.function->index);
  if (edge == PairIndex::Absent) [[unlikely]]
    edge = addEdge(call);
  openEdges_.emplace_back(edge, edges_[edge].totalNs);
}

void Statistics::leave(const reader::Call &call) {
  const auto [index, totalNsBefore] = openEdges_.back();
  openEdges_.pop_back();
  Edge &edge = edges_[index];
  edge.calls += call.isFirstStretch();
  edge.totalNs = totalNsBefore + call.durationNs();
  edge.estimated |= call.estimated;
  RowStatistics::leave(call);
}

void Statistics::clear() {
  RowStatistics::clear();
  edges_.clear();
  edgeIndex_ = {};
}

} // namespace weft::dump
