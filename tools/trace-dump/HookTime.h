// Keeps the time that Weft's hooks took apart from the program's, in every view that adds up times.
#pragma once

#include "tools/trace-dump/Units.h"

#include <weft/reader.hpp>

namespace weft::dump {

// Hooks took more than a fifth of that time. It is then shown as an upper bound, since taking the
// hooks' cost off does not give the true time either.
inline bool isDistorted(std::uint64_t ns, std::uint64_t hookPs) { return hookPs / 200 > ns; }

// These take a row, a node or an edge.
template <class Costs> bool isTotalDistorted(const Costs &costs) {
  return isDistorted(costs.totalNs, costs.totalHookPs);
}
template <class Costs> bool isSelfDistorted(const Costs &costs) {
  return isDistorted(costs.selfNs, costs.selfHookPs);
}
template <class Costs> DurationText totalText(const Costs &costs) {
  return DurationText(costs.totalNs, costs.estimated, isTotalDistorted(costs));
}
template <class Costs> DurationText selfText(const Costs &costs) {
  return DurationText(costs.selfNs, costs.estimated, isSelfDistorted(costs));
}

// Traces of format 1 do not say what a hook costs.
bool knowsHookCost(const reader::Trace &trace);

// The part of some calls' time that hooks took.
class HookShare {
public:
  explicit HookShare(const reader::Trace &trace) : isKnown_(knowsHookCost(trace)) {}

  // For rows or nodes, which have `selfNs` and `selfHookPs`.
  template <class Items> HookShare &add(const Items &items) {
    for (const auto &item : items) {
      ns_ += static_cast<double>(item.selfNs);
      hookNs_ += static_cast<double>(item.selfHookPs) / 1000;
      hasDistorted_ |= isSelfDistorted(item);
    }
    return *this;
  }

  // From 0 to 1, unless the trace does not say or no time was added.
  std::optional<double> value() const;
  bool hasDistorted() const { return isKnown_ && hasDistorted_; }

  // "Weft's hooks took about 40% of the recorded time", or nothing.
  std::string sentence() const;
  // Lines to follow a table that marks distorted times with <, after an empty one. It may be empty.
  std::string legend() const;
  // One line for a format that cannot mark times. It may be empty.
  std::string remark() const;

private:
  bool isKnown_, hasDistorted_ = false;
  double ns_ = 0, hookNs_ = 0;
};

} // namespace weft::dump
