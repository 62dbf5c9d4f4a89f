#include "tools/trace-dump/HookTime.h"

#include <algorithm>

#include <fmt/core.h>

namespace weft::dump {

bool knowsHookCost(const reader::Trace &trace) {
  return std::ranges::all_of(
      trace.threads(), [](const reader::Thread &thread) { return thread.process->hookNs > 0; });
}

std::optional<double> HookShare::value() const {
  return isKnown_ && ns_ > 0 ? std::optional(std::min(hookNs_ / ns_, 1.0)) : std::nullopt;
}

std::string HookShare::sentence() const {
  const std::optional<double> share = value();
  if (!share)
    return {};
  return fmt::format("Weft's hooks took {} of the recorded time",
                     *share < 0.01 ? "less than 1%" : fmt::format("about {:.0f}%", 100 * *share));
}

std::string HookShare::legend() const {
  if (!value())
    return {};
  return fmt::format("\n{}.\n{}", sentence(),
                     hasDistorted() ? "< An upper bound: hooks took over a fifth of this time. "
                                      "'weft profile' measures without them.\n"
                                    : "");
}

std::string HookShare::remark() const {
  if (!hasDistorted() || !value())
    return sentence();
  return sentence() + "; the times of short functions and their callers are upper bounds, and "
                      "'weft profile' measures without hooks";
}

} // namespace weft::dump
