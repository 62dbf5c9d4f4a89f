#include "tools/trace-dump/CallTree.h"

#include <algorithm>
#include <numeric>

namespace weft::dump {

std::uint32_t CallTree::addChild(const reader::Function &function) {
  nodes_.push_back({&function, current_});
  return children_.add(current_, function.index) + 1;
}

void CallTree::forEachNode(const std::function<void(const Node &, std::uint32_t)> &visit) const {
  // Every node's children side by side, in the order in which a stack gives them back.
  std::vector<std::uint32_t> order(nodes_.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::sort(order, {}, [&](std::uint32_t index) {
    return std::tuple(nodes_[index].parent, nodes_[index].totalNs, ~index);
  });
  std::vector<std::uint32_t> firstChild(nodes_.size() + 1);
  for (const std::uint32_t index : order)
    ++firstChild[nodes_[index].parent + 1];
  std::partial_sum(firstChild.begin(), firstChild.end(), firstChild.begin());

  std::vector<std::pair<std::uint32_t, std::uint32_t>> waiting{{0, UINT32_MAX}};
  while (!waiting.empty()) {
    const auto [index, depth] = waiting.back();
    waiting.pop_back();
    if (index != 0)
      visit(nodes_[index], depth);
    for (std::uint32_t child = firstChild[index]; child < firstChild[index + 1]; ++child)
      waiting.emplace_back(order[child], depth + 1);
  }
}

} // namespace weft::dump
