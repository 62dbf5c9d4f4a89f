// One thread's open calls. It applies a Selection and tells a Visitor what passes.
//
// Whether a call passes can depend on its length or its callees, so enter() may be put off until
// that is known. The calls before it have been decided by then, so no events need be kept.
#pragma once

#include "tools/reader/FunctionTable.h"

#include <deque>
#include <unordered_map>

namespace weft::reader {

class CallStack {
public:
  // Until start(), calls are followed but not visited.
  CallStack(const Selection &selection, const Function &unknown, Visitor &visitor, double hookNs);

  // Says how many of the thread's events came before the next that is played. The hooks' time is a
  // second clock, which each event moves on by half a hook.
  void reachEvent(std::uint64_t number) { hookClockPs_ = number * eventPs_; }

  void start(std::uint64_t ns);
  bool started() const { return started_; }
  bool isFiltered() const { return !visitsAll_; }
  // Every call is being visited at once, so plain events may be played in bulk.
  bool visitsAll() const { return visitsAll_ && visited_; }

  // Whether a call of this function, made now or inside others that are passed over, can only be
  // visited for the sake of something in it. If in doubt it says no.
  bool passesOver(const Function &function) const {
    if (top_->dropped || has(selection_.drop, function))
      return true;
    if (selection_.pathsTo)
      return !selection_.pathsTo->has(function);
    return top_->inside ? path_.size() > selection_.levels || has(selection_.hide, function)
                        : !has(selection_.only, function);
  }

  std::size_t size() const { return top_ - frames_.data(); }
  const Call &operator[](std::size_t index) const { return frames_[index + 1].call; }

  // While visitsAll(), plays entries and exits that have no data, up to the first other event, which
  // it returns. `visitor` is the stack's own, under any of its types.
  template <class AnyVisitor>
  const Event *playPlainEvents(const Function *functions, const Event *next, const Event *end,
                               AnyVisitor &visitor);

  struct Callee {
    const Function *function;
    const char *signature; // null if it is the function's
  };

  struct Moment {
    std::uint64_t ns;
    bool estimated = false;
    std::string_view data;
  };

  void enter(const Callee &callee, const Moment &moment);
  // For a call whose entry is not among the events that are read.
  void enterMidway(const Callee &callee, const Moment &moment, bool inherited);
  // For a call that began in a part of the thread that its ring no longer has.
  void enterBeforeWindow(const Callee &callee, std::uint64_t startNs, std::uint64_t windowNs,
                         bool inherited);
  void leave(Exit exit, const Moment &moment);
  void suspend(std::uint64_t position, const Moment &moment);
  // False if no call of that function is suspended there.
  bool resume(const Function &function, std::uint64_t position, const Moment &moment);
  void note(const Moment &moment);
  void gap(std::uint64_t ns);
  // Ends every call, open or suspended.
  void finish(Exit exit, std::uint64_t ns);

  // Whether any call was.
  bool visited() const { return visited_; }

private:
  struct Frame {
    Call call;
    // These are not kept while every call is visited.
    bool dropped; // with its callees
    bool inside;  // one of Selection::only, or below one
    bool onPath;
    bool holdsTarget; // an exception's event of Selection::pathsTo
  };

  struct PendingNote {
    std::size_t pathSize;
    std::uint64_t ns;
    std::string data;
  };

  static bool has(const std::optional<FunctionSet> &set, const Function &function) {
    return set && set->has(function);
  }

  // A call is filled in above the top, and then pushed.
  Call &prepare(const Callee &callee, const Moment &moment, Origin origin, bool inherited);
  bool hasRoom() const { return top_ != &frames_.back(); }
  void grow();
  void push();
  // The call stays above the top until the next is prepared.
  const Call &pop(Exit exit, const Moment &moment);
  bool selectsNote(std::string_view data);
  bool selectsException(const Function &function, const NoteFields &exception);
  void select(Frame &frame);
  bool isTarget(const Frame &frame) const;
  void enterPath(std::size_t size);
  void visitEnter(Call &call);
  void visitNote(std::size_t pathSize, std::uint64_t ns, std::string_view data);
  void abandon(Call call, Exit exit, std::uint64_t ns);
  CallDetails &detailsOf(Call &call);
  void release(const Call &call);

  const Selection &selection_;
  const Function &unknown_;
  Visitor &visitor_;
  const bool visitsAll_;
  bool started_ = false;
  bool visited_ = false;
  // An open call's `hookPs` holds this clock's reading at its start.
  const std::uint64_t eventPs_;
  std::uint64_t hookClockPs_ = 0;

  // The first frame is not a call, so that every call has one below it.
  std::vector<Frame> frames_;
  Frame *top_;
  // The frames that may be visited, again after the first. So many of them have been.
  std::vector<std::uint32_t> path_{0};
  std::size_t entered_ = 1;
  std::vector<PendingNote> pendingNotes_;
  // The functions because of which the top is dropped, or inside, if it is.
  const Function *droppedBy_ = nullptr, *insideOf_ = nullptr;

  std::unordered_map<std::uint64_t, Call> suspended_;
  std::deque<CallDetails> details_;
  std::vector<CallDetails *> freeDetails_;
};

template <class AnyVisitor>
const Event *CallStack::playPlainEvents(const Function *functions, const Event *next,
                                        const Event *end, AnyVisitor &visitor) {
  static_assert(static_cast<int>(EventKind::Return) == static_cast<int>(Exit::Return) &&
                static_cast<int>(EventKind::Throw) == static_cast<int>(Exit::Throw) &&
                static_cast<int>(EventKind::Jump) == static_cast<int>(Exit::Jump));
  Frame *top = top_;
  const Frame *const lastFrame = &frames_.back();
  const std::uint64_t eventPs = eventPs_;
  for (std::uint64_t hookClock = hookClockPs_; next != end && !next->hasData;
       ++next, hookClock += eventPs) {
    Call &current = top->call;
    if (next->kind != EventKind::Enter) {
      if (next->kind > EventKind::Jump || current.details)
        break;
      current.endNs = next->time;
      current.exit = static_cast<Exit>(next->kind);
      current.estimated |= next->estimated;
      current.hookPs = hookClock - current.hookPs;
      (--top)->call.calleesNs += current.durationNs();
      top->call.calleesHookPs += current.hookPs;
      visitor.leave(current);
      continue;
    }
    if (next->function >= SiteReference || top == lastFrame)
      break;
    const auto callUntil = [&](const Event &last, Exit exit, std::uint64_t hookPs) {
      return Call{.function = &functions[next->function],
                  .caller = current.function,
                  .startNs = next->time,
                  .endNs = last.time,
                  .hookPs = hookPs,
                  .depth = current.depth + 1,
                  .exit = exit,
                  .estimated = (next->estimated | last.estimated) != 0};
    };
    // A call that makes no others needs no frame.
    if (const Event *exit = next + 1;
        exit != end && exit->kind == EventKind::Return && !exit->hasData) {
      const Call call = callUntil(*exit, Exit::Return, eventPs);
      current.calleesNs += call.durationNs();
      current.calleesHookPs += eventPs;
      visitor.enter(call);
      visitor.leave(call);
      next = exit;
      hookClock += eventPs;
    } else {
      visitor.enter((++top)->call = callUntil(*next, Exit::Open, hookClock));
    }
  }
  top_ = top;
  return next;
}

} // namespace weft::reader
