#include "tools/reader/CallStack.h"

#include "common/format/Notes.h"
#include "tools/reader/Chunk.h"

#include <fmt/core.h>

namespace weft::reader {
namespace {

bool selectsAll(const Selection &selection) {
  return !selection.only && !selection.drop && !selection.hide && !selection.pathsTo &&
         selection.levels == Selection::Unlimited && selection.minNs == 0;
}

[[noreturn]] void refuseDepth() {
  throw Error(fmt::format("a thread has more than {} calls under way at once, which is the "
                          "reader's limit; trace fewer functions",
                          MaxDepth));
}

} // namespace

CallStack::CallStack(const Selection &selection, const Function &unknown, Visitor &visitor,
                     double hookNs)
    : selection_(selection), unknown_(unknown), visitor_(visitor),
      visitsAll_(selectsAll(selection)), eventPs_(static_cast<std::uint64_t>(hookNs * 1000 / 2)),
      frames_(16), top_(frames_.data()) {
  top_->call.depth = UINT32_MAX;
  top_->inside = !selection.only;
}

void CallStack::start(std::uint64_t ns) {
  started_ = true;
  for (Frame *frame = frames_.data() + 1; frame <= top_; ++frame) {
    Call &call = frame->call;
    // What Selection::lastCalls skips is not cut off.
    detailsOf(call).earlierNs += ns - std::min(ns, std::max(call.startNs, selection_.fromNs));
    call.startNs = ns;
    call.hookPs = hookClockPs_;
    call.origin = Origin::Earlier;
    call.estimated = false;
    if (visitsAll_)
      visitEnter(call);
  }
  if (visitsAll_ || selection_.minNs != 0)
    return;
  for (std::size_t index = 1, pathSize = 1; index <= size(); ++index) {
    pathSize += frames_[index].onPath;
    if (isTarget(frames_[index]))
      enterPath(pathSize);
  }
}

void CallStack::enter(const Callee &callee, const Moment &moment) {
  Call &call = prepare(callee, moment, Origin::Called, /*inherited=*/false);
  if (!moment.data.empty())
    detailsOf(call).entryData = moment.data;
  push();
}

void CallStack::enterMidway(const Callee &callee, const Moment &moment, bool inherited) {
  prepare(callee, moment, Origin::Earlier, inherited);
  push();
}

void CallStack::enterBeforeWindow(const Callee &callee, std::uint64_t startNs,
                                  std::uint64_t windowNs, bool inherited) {
  CallDetails &details = detailsOf(prepare(callee, {windowNs}, Origin::Earlier, inherited));
  details.firstStartNs = startNs;
  details.earlierNs = windowNs - std::min(windowNs, std::max(startNs, selection_.fromNs));
  push();
}

void CallStack::leave(Exit exit, const Moment &moment) {
  if (!moment.data.empty()) {
    detailsOf(top_->call).exitData = moment.data;
    // Exceptions from unwoven code have no event but this one before they are caught.
    if (exit == Exit::Throw && selection_.pathsTo && started_)
      selectsException(*top_->call.function, format::decodeNote(moment.data));
  }
  release(pop(exit, moment));
}

void CallStack::suspend(std::uint64_t position, const Moment &moment) {
  detailsOf(top_->call);
  const Call call = pop(Exit::Suspended, moment);
  if (suspended_.size() == MaxDepth)
    refuseDepth();
  // A call that is still there belongs to a fiber whose stack has been reused.
  if (const auto [entry, isNew] = suspended_.try_emplace(position, call); !isNew)
    abandon(std::exchange(entry->second, call), Exit::Open, moment.ns);
}

bool CallStack::resume(const Function &function, std::uint64_t position, const Moment &moment) {
  const auto found = suspended_.find(position);
  if (found == suspended_.end() || found->second.function != &function)
    return false;
  const Call &earlier = found->second;
  Call &call =
      prepare({&function, nullptr}, moment,
              earlier.details->visited ? Origin::Resumed : Origin::Earlier, earlier.inherited);
  call.details = earlier.details;
  call.estimated |= earlier.estimated;
  suspended_.erase(found);
  push();
  return true;
}

void CallStack::note(const Moment &moment) {
  if (!started_)
    return;
  if (visitsAll_)
    return visitor_.note({top_->call.function, moment.ns, top_->call.depth + 1, moment.data});
  if (!selectsNote(moment.data) || path_.size() > selection_.levels)
    return;
  if (moment.ns - frames_[path_.back()].call.startNs >= selection_.minNs)
    enterPath(path_.size());
  if (entered_ == path_.size())
    visitNote(path_.size(), moment.ns, moment.data);
  else
    pendingNotes_.push_back({path_.size(), moment.ns, std::string(moment.data)});
}

bool CallStack::selectsNote(std::string_view data) {
  const NoteFields note = format::decodeNote(data);
  if (!note.isException())
    return !top_->dropped && top_->inside &&
           (!selection_.pathsTo || (size() > 0 && selection_.pathsTo->has(*top_->call.function)));
  // Events are recorded in functions whose calls are not, too.
  const bool isInTop = size() > 0 && top_->call.function->name == note.function;
  return selectsException(isInTop ? *top_->call.function : unknown_, note);
}

// A filter takes an event if it takes it in its own function, or in the call that it took around it.
// For Selection::pathsTo, this also makes the top a target.
bool CallStack::selectsException(const Function &function, const NoteFields &exception) {
  const auto takes = [&](const std::optional<FunctionSet> &set, const Function *around) {
    return set && (set->has(function, exception) || (around && set->has(*around, exception)));
  };
  if (takes(selection_.drop, top_->dropped ? droppedBy_ : nullptr) ||
      (selection_.only && !takes(selection_.only, top_->inside ? insideOf_ : nullptr)))
    return false;
  if (selection_.pathsTo) {
    const Function *const innermost = top_->call.function;
    if (!takes(selection_.pathsTo,
               innermost && selection_.pathsTo->has(*innermost) ? innermost : nullptr))
      return false;
    top_->holdsTarget = true;
    if (selection_.minNs == 0)
      enterPath(path_.size());
  }
  return !takes(selection_.hide, nullptr);
}

void CallStack::gap(std::uint64_t ns) {
  if (started_)
    visitor_.gap(ns, visitsAll_ ? size() : entered_ - 1);
}

void CallStack::finish(Exit exit, std::uint64_t ns) {
  while (size() > 0)
    leave(exit, {ns});
  // In the order in which they were suspended, which keeps each fiber together.
  std::vector<Call> calls;
  calls.reserve(suspended_.size());
  for (const auto &[position, call] : std::exchange(suspended_, {}))
    calls.push_back(call);
  std::ranges::sort(calls, {}, [](const Call &call) { return std::pair(call.endNs, call.depth); });
  for (const Call &call : calls)
    abandon(call, Exit::Open, ns);
}

inline Call &CallStack::prepare(const Callee &callee, const Moment &moment, Origin origin,
                                bool inherited) {
  if (!hasRoom()) [[unlikely]]
    grow();
  Call &call = top_[1].call = {.function = callee.function,
                               .startNs = moment.ns,
                               .endNs = moment.ns,
                               .hookPs = hookClockPs_,
                               .origin = origin,
                               .exit = Exit::Open,
                               .inherited = inherited,
                               .estimated = moment.estimated};
  if (callee.signature) [[unlikely]]
    detailsOf(call).signature = callee.signature;
  return call;
}

void CallStack::grow() {
  const std::size_t depth = size();
  if (depth >= MaxDepth)
    refuseDepth();
  frames_.resize(std::min(2 * depth, MaxDepth) + 1);
  top_ = &frames_[depth];
}

inline void CallStack::push() {
  Frame &frame = *++top_;
  if (!visitsAll_)
    return select(frame);
  frame.call.caller = top_[-1].call.function;
  frame.call.depth = top_[-1].call.depth + 1;
  if (started_)
    visitEnter(frame.call);
}

inline void CallStack::select(Frame &frame) {
  const Frame &below = (&frame)[-1];
  Call &call = frame.call;
  const Function &function = *call.function;
  droppedBy_ = below.dropped ? droppedBy_ : &function;
  insideOf_ = below.inside ? insideOf_ : &function;
  frame.dropped = below.dropped || has(selection_.drop, function);
  frame.inside = below.inside || has(selection_.only, function);
  frame.holdsTarget = false;
  frame.onPath = !frame.dropped && frame.inside && path_.size() <= selection_.levels &&
                 !has(selection_.hide, function);
  if (frame.onPath) {
    call.caller = frames_[path_.back()].call.function;
    call.depth = path_.size() - 1;
    path_.push_back(size());
  }
  if (started_ && selection_.minNs == 0 && isTarget(frame))
    enterPath(path_.size());
}

bool CallStack::isTarget(const Frame &frame) const {
  if (!selection_.pathsTo)
    return frame.onPath;
  return frame.holdsTarget ||
         (!frame.dropped && frame.inside && selection_.pathsTo->has(*frame.call.function));
}

const Call &CallStack::pop(Exit exit, const Moment &moment) {
  Frame &frame = *top_;
  Call &call = frame.call;
  call.endNs = moment.ns;
  call.hookPs = hookClockPs_ - call.hookPs;
  call.exit = exit;
  call.estimated |= moment.estimated;

  Frame *caller = visitsAll() ? top_ - 1 : nullptr;
  if (!visitsAll_) {
    if (entered_ < path_.size() && started_ && call.wholeNs() >= selection_.minNs &&
        isTarget(frame))
      enterPath(path_.size());
    if (frame.onPath) {
      if (entered_ == path_.size())
        caller = &frames_[path_.end()[-2]];
      path_.pop_back();
      entered_ = std::min(entered_, path_.size());
      while (!pendingNotes_.empty() && pendingNotes_.back().pathSize > path_.size())
        pendingNotes_.pop_back();
    }
  }
  --top_;

  if (caller) {
    caller->call.calleesNs += call.durationNs();
    caller->call.calleesHookPs += call.hookPs;
    visitor_.leave(call);
    if (exit == Exit::Suspended) {
      detailsOf(call).earlierNs += call.durationNs();
      detailsOf(call).visited = true;
    }
  } else if (exit != Exit::Suspended && call.details && call.details->visited) {
    Call last = call;
    last.startNs = last.endNs;
    last.calleesNs = last.hookPs = last.calleesHookPs = 0;
    visitor_.abandon(last);
  }
  return call;
}

void CallStack::enterPath(std::size_t size) {
  auto note = pendingNotes_.begin();
  while (entered_ < size) {
    visitEnter(frames_[path_[entered_++]].call);
    for (; note != pendingNotes_.end() && note->pathSize == entered_; ++note)
      visitNote(entered_, note->ns, note->data);
  }
  pendingNotes_.erase(pendingNotes_.begin(), note);
}

void CallStack::visitEnter(Call &call) {
  visited_ = true;
  visitor_.enter(call);
}

void CallStack::visitNote(std::size_t pathSize, std::uint64_t ns, std::string_view data) {
  const Call &call = frames_[path_[pathSize - 1]].call;
  visitor_.note({call.function, ns, call.depth + 1, data});
}

void CallStack::abandon(Call call, Exit exit, std::uint64_t ns) {
  if (call.details->visited) {
    call.origin = Origin::Resumed;
    call.startNs = call.endNs = ns;
    call.calleesNs = call.hookPs = call.calleesHookPs = 0;
    call.exit = exit;
    visitor_.abandon(call);
  }
  release(call);
}

CallDetails &CallStack::detailsOf(Call &call) {
  if (!call.details) {
    if (freeDetails_.empty())
      freeDetails_.push_back(&details_.emplace_back());
    CallDetails *details = freeDetails_.back();
    freeDetails_.pop_back();
    details->entryData.clear();
    details->exitData.clear();
    details->signature = nullptr;
    details->firstStartNs = call.startNs;
    details->earlierNs = 0;
    details->visited = false;
    call.details = details;
  }
  return *const_cast<CallDetails *>(call.details);
}

void CallStack::release(const Call &call) {
  if (call.details)
    freeDetails_.push_back(const_cast<CallDetails *>(call.details));
}

} // namespace weft::reader
