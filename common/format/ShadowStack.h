// Works out which calls are open on a thread, from the stack positions of its events.
//
// On one stack a callee lies below its caller, so an event at or above an open call proves that the
// call was left by a jump. A position far from the innermost call is on another stack: a signal
// stack, or a fiber. That stack's calls form a segment, which is shown on top of the calls that
// were running, and is parked while it is switched out. A switch says whether it is on the
// thread's own stack, since events can begin anywhere: in a fiber, or below no open call.
#pragma once

#include "common/format/ParkedStacks.h"

#include <limits>
#include <optional>

namespace weft::format {

// One change to the innermost call.
struct Step {
  // As Op, with the entry added.
  enum Kind : std::uint8_t { Return, Throw, Jump, Suspend, Resume, Enter };

  Kind kind;
  OpenCall call;

  bool opens() const { return kind >= Resume; }
};

class ShadowStack {
public:
  // Outermost first.
  std::span<const OpenCall> calls() const { return open_.span(); }
  // The calls on the stack that is in use. There must be some.
  std::span<const OpenCall> innermostSegment() const { return segmentCalls(bases_.size() - 1); }
  bool failed() const { return failed_ || open_.failed() || bases_.failed() || steps_.failed(); }

  // What the event does to the open calls, in order, valid until the next event. The event's own
  // entry or exit comes last; an exit from a call that is not known has no steps.
  std::span<const Step> apply(const RawEvent &event, std::uint64_t tick);

  bool isSwitchedAway() const { return awayDepth_ == open_.size(); }

  // What a buffer that restates the open calls needs after them, if anything.
  std::optional<RawEvent> restatedSwitch() const;

  // These three rebuild the state that earlier chunks left.
  void restoreSwitchedAway() { awayDepth_ = open_.size(); }
  void restoreOpen(const OpenCall &call);
  // `calls` is one suspended stack, outermost first.
  void restoreParked(std::span<const OpenCall> calls);

  // Adds the stacks that are switched out in `other`.
  void copyParked(const ShadowStack &other);

private:
  friend class PlainSteps;

  static constexpr std::size_t None = std::numeric_limits<std::size_t>::max();

  // The stack on which a position lies: an open segment, a parked stack, or neither.
  struct Home {
    std::size_t segment = None;
    ParkedStacks::Stack *parked = nullptr;
    std::span<const OpenCall> calls;
  };

  void enter(OpenCall call);
  void leave(Step::Kind kind, Position position, std::uint32_t function);
  void arrive(Position position, std::uint32_t hint, bool byJump);
  void switchAway(Position position, std::uint32_t hint);
  void leaveThreadStack(Position position);
  void parkFiber(Position stoppedAt, bool announced);

  Home nearestHome(Position position, bool announcedToo) const;
  Home homeOfCall(Position position, std::uint32_t function) const;
  bool isInLargeFrame(const Home &home, Position position) const;
  void moveTo(const Home &home, bool byJump);
  void closeSegmentsFrom(std::size_t segment, bool byJump);
  void park(std::size_t segment, Position stoppedAt, bool announced);
  std::size_t innermostFiber() const;
  std::size_t firstSegmentWithin(Position position, std::int64_t reach) const;
  std::span<const OpenCall> segmentCalls(std::size_t segment) const;

  void push(Step::Kind kind, const OpenCall &call);
  void popTo(std::size_t depth, Step::Kind kind);

  Array<OpenCall> open_;
  Array<std::size_t> bases_; // where each segment starts in open_
  ParkedStacks parked_;
  Array<Step> steps_;
  // The depth at which the thread switched to another stack, where the next entry starts a fiber.
  std::size_t awayDepth_ = None;
  Position awayPosition_ = 0; // zero if that was not seen
  bool failed_ = false;
};

// A quick way through the usual events, whose only step is their own. It works in registers, so the
// stack must not be used until it is gone.
class PlainSteps {
public:
  // It will close none of the outermost `keptCalls`.
  PlainSteps(ShadowStack &stack, std::size_t keptCalls)
      : stack_(stack), begin_(stack.open_.begin()), kept_(begin_ + keptCalls),
        end_(stack.open_.end()),
        limit_(stack.isSwitchedAway() ? end_ : begin_ + stack.open_.capacity()),
        takesRoots_(stack.awayDepth_ == ShadowStack::None && stack.parked_.empty()) {
    if (stack.isSwitchedAway())
      kept_ = end_;
  }
  PlainSteps(const PlainSteps &) = delete;
  PlainSteps &operator=(const PlainSteps &) = delete;

  ~PlainSteps() {
    stack_.open_.resize(end_ - begin_);
    if (end_ == begin_)
      stack_.bases_.clear();
    else if (stack_.bases_.empty())
      stack_.bases_.push(0);
  }

  // Each of these two refuses an event that needs ShadowStack::apply.
  bool enter(const RawEvent &event, std::uint64_t tick) {
    const bool isRoot = end_ == begin_;
    const auto isCallee = [&] {
      const std::int64_t below = height(end_[-1].position, event.position());
      return below > 0 && below <= CalleeReach;
    };
    if (end_ == limit_ || !(isRoot ? takesRoots_ : isCallee())) [[unlikely]]
      return false;
    *end_++ = {event.position(), tick, event.function(), isRoot ? std::uint32_t{StackBase} : 0U};
    return true;
  }

  bool leave(const RawEvent &event) {
    if (end_ == kept_) [[unlikely]]
      return false;
    const OpenCall &call = end_[-1];
    if (call.position != event.position() || call.function != event.function() ||
        (call.flags && !(&call == begin_ && takesRoots_))) [[unlikely]]
      return false;
    --end_;
    return true;
  }

private:
  ShadowStack &stack_;
  OpenCall *const begin_;
  const OpenCall *kept_;
  OpenCall *end_;
  const OpenCall *const limit_;
  const bool takesRoots_;
};

// A buffer's first events may restate the open calls, which only an empty stack needs.
inline std::span<const RawSlot> withoutKnownCalls(std::span<const RawSlot> buffer,
                                                  const ShadowStack &stack) {
  const RawSlot *next = buffer.data(), *const end = next + buffer.size();
  while (!stack.calls().empty() && next != end && next->kind() == RawKind::Inherit)
    takeEvent(next, end);
  return {next, end};
}

} // namespace weft::format
