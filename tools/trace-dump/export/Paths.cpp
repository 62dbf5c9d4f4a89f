#include "tools/trace-dump/export/Paths.h"

namespace weft::dump {

Paths::Paths(const reader::Trace &trace)
    : standIn_{.index = static_cast<std::uint32_t>(trace.functions().size()),
               .name = "[deeper calls]"},
      names_(distinctTerminalNames(trace, /*full=*/true)) {}

void Paths::enter(const reader::Call &call) {
  if (call.depth < MostLevels) [[likely]]
    CallTree::enter(call);
}

void Paths::leave(const reader::Call &call) {
  if (call.depth < MostLevels) [[likely]]
    return CallTree::leave(call);
  isCut_ = true;
  reader::Call alone = call;
  alone.endNs = call.startNs + call.selfNs();
  alone.hookPs = call.selfHookPs();
  alone.calleesNs = alone.calleesHookPs = 0;
  reader::Call between = alone;
  between.function = &standIn_;
  between.calleesNs = alone.durationNs();
  between.calleesHookPs = alone.hookPs;
  between.inherited = true; // so that it is not counted
  CallTree::enter(between);
  CallTree::enter(alone);
  CallTree::leave(alone);
  CallTree::leave(between);
}

bool Paths::hasEstimates() const { return std::ranges::any_of(nodes(), &Node::estimated); }

void Paths::warnIfCut(Query &query) const {
  if (isCut_)
    query.addWarning(fmt::format("calls more than {} levels deep are merged under {}; -F or -H "
                                 "brings them nearer the top",
                                 MostLevels, standIn_.name));
}

} // namespace weft::dump
