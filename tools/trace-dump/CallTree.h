// The merged call tree: one node for each distinct path of calls, over all threads.
#pragma once

#include "tools/trace-dump/PairIndex.h"

#include <weft/reader.hpp>

namespace weft::dump {

class CallTree : public reader::Visitor {
public:
  // Node 0 is the root, which has no function. A parent comes before its children.
  struct Node {
    const reader::Function *function = nullptr;
    std::uint32_t parent = 0;
    bool estimated = false;
    std::uint64_t calls = 0;
    std::uint64_t totalNs = 0;
    std::uint64_t selfNs = 0;
    std::uint64_t totalHookPs = 0, selfHookPs = 0; // the hooks' part of those two
  };

  [[gnu::always_inline]] void enter(const reader::Call &call) override {
    const std::uint32_t child = children_.find(current_, call.function->index);
    current_ = child == PairIndex::Absent ? addChild(*call.function) : child + 1;
    nodes_[current_].calls += call.isFirstStretch();
  }

  [[gnu::always_inline]] void leave(const reader::Call &call) override {
    Node &node = nodes_[current_];
    node.totalNs += call.durationNs();
    node.selfNs += call.selfNs();
    node.totalHookPs += call.hookPs;
    node.selfHookPs += call.selfHookPs();
    node.estimated |= call.estimated;
    current_ = node.parent;
    if (current_ == 0)
      nodes_[0].totalNs += call.durationNs();
  }

  const std::vector<Node> &nodes() const { return nodes_; }

  // Goes through the nodes but the root, each before its children, the longest child first. Depth
  // starts at 0. It does not recurse, so any depth is safe.
  void forEachNode(const std::function<void(const Node &, std::uint32_t depth)> &visit) const;

private:
  std::uint32_t addChild(const reader::Function &function);

  // A node's index is one more than its number in `children_`.
  std::vector<Node> nodes_{1};
  PairIndex children_;
  std::uint32_t current_ = 0;
};

} // namespace weft::dump
