#include "tools/trace-dump/Statistics.h"

#include <numeric>

namespace weft::dump {

RowStatistics::RowStatistics(const reader::Trace &trace)
    : RowStatistics(std::vector<std::uint32_t>(trace.functions().size())) {
  std::iota(groups_.begin(), groups_.end(), 0);
}

RowStatistics::RowStatistics(std::vector<std::uint32_t> groups)
    : groups_(std::move(groups)), rowOfGroup_(groups_.size()), rowOfFunction_(groups_.size()) {}

void RowStatistics::prepareFor(const reader::Function &function) {
  if (top_ == lastOpen_) {
    const std::size_t depth = open_.size() - 1;
    open_.resize(2 * open_.size());
    top_ = &open_[depth];
    lastOpen_ = &open_.back();
  }
  if (!rowOfFunction_[function.index]) {
    Row *&row = rowOfGroup_[groups_[function.index]];
    if (!row)
      row = &rows_.emplace_back(Row{&function, static_cast<std::uint32_t>(rows_.size())});
    rowOfFunction_[function.index] = row;
    functionsSeen_.push_back(function.index);
  }
}

void RowStatistics::finishUnusualCall(reader::Call call, Row &row) {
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

std::uint32_t Statistics::addEdge(const reader::Function *caller, const reader::Function &callee) {
  edges_.push_back({caller ? rowOf(*caller).index : NoCaller, rowOf(callee).index});
  return edgeIndex_.add(caller ? caller->index : NoCaller, callee.index);
}

void Statistics::clear() {
  RowStatistics::clear();
  edges_.clear();
  edgeIndex_ = {};
}

} // namespace weft::dump
