// One thread's open calls. It applies a Selection and tells a Visitor what passes.
//
// Whether a call passes can depend on its length or its callees, so enter() may be put off until
// that is known. The calls before it have been decided by then, so no events need be kept.
#pragma once

#include <weft/reader.hpp>

#include <deque>
#include <unordered_map>

namespace weft::reader {

class CallStack {
public:
  // Until start(), calls are followed but not visited.
  CallStack(const Selection &selection, Visitor &visitor);

  void start(std::uint64_t ns);
  bool started() const { return started_; }
  // Every call is being visited at once, so the quick functions may be used.
  bool visitsAll() const { return visitsAll_ && visited_; }

  std::size_t size() const { return top_ - frames_.data(); }
  const Call &operator[](std::size_t index) const { return frames_[index + 1].call; }

  void enterQuickly(const Function &function, std::uint64_t ns, bool estimated) {
    const Frame *caller = top_;
    Frame &frame = *++top_;
    frame.call = {&function, caller->call.function,  nullptr,        ns,         ns,
                  0,         caller->call.depth + 1, Origin::Called, Exit::Open, false,
                  estimated};
    visitor_.enter(frame.call);
  }
  void callQuickly(const Function &function, std::uint64_t startNs, std::uint64_t endNs,
                   bool estimated) {
    Call &caller = top_->call;
    caller.calleesNs += endNs - startNs;
    visitor_.enterAndLeave({&function, caller.function, nullptr, startNs, endNs, 0,
                            caller.depth + 1, Origin::Called, Exit::Return, false, estimated});
  }
  // These two say whether the quick functions will do.
  bool hasRoom() const { return top_ != &frames_.back(); }
  bool topIsPlain() const { return !top_->call.details; }

  void leaveQuickly(Exit exit, std::uint64_t ns, bool estimated) {
    Call &call = top_->call;
    call.endNs = ns;
    call.exit = exit;
    call.estimated |= estimated;
    (--top_)->call.calleesNs += call.durationNs();
    visitor_.leave(call);
  }

  struct Callee {
    const Function *function;
    const std::string *signature; // null if it is the function's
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

  bool visited() const { return visited_; }

private:
  struct Frame {
    Call call;
    // These are not kept while every call is visited.
    bool dropped; // with its callees
    bool inside;  // one of Selection::only, or below one
    bool onPath;
  };

  struct PendingNote {
    std::size_t pathSize;
    std::uint64_t ns;
    std::string data;
  };

  void push(Call call, const std::string *signature = nullptr);
  Call pop(Exit exit, const Moment &moment);
  void select(Frame &frame);
  bool isTarget(const Frame &frame) const;
  void enterPath(std::size_t size);
  void visitEnter(Call &call);
  void visitNote(std::size_t pathSize, std::uint64_t ns, std::string_view data);
  void abandon(Call call, Exit exit, std::uint64_t ns);
  CallDetails &detailsOf(Call &call);
  void release(const Call &call);

  const Selection &selection_;
  Visitor &visitor_;
  const bool visitsAll_;
  bool started_ = false;
  bool visited_ = false;

  // The first frame is not a call, so that every call has one below it.
  std::vector<Frame> frames_;
  Frame *top_;
  // The frames that may be visited, again after the first. So many of them have been.
  std::vector<std::uint32_t> path_{0};
  std::size_t entered_ = 1;
  std::vector<PendingNote> pendingNotes_;

  std::unordered_map<std::uint64_t, Call> suspended_;
  std::deque<CallDetails> details_;
  std::vector<CallDetails *> freeDetails_;
};

} // namespace weft::reader
