#include "common/format/ShadowStack.h"

namespace weft::format {
namespace {

// An entry this far above an open call, 2 KiB, is not the next call after an unseen jump. It is on
// a signal stack that is some function's local array.
constexpr std::int64_t SiblingReach = 128;

// The kernel puts at least 1 KiB on a signal stack before the handler's frame, and such a stack that
// is a local array is taken to have at most 1 MiB.
constexpr std::int64_t MinSignalFrame = 64;
constexpr std::int64_t MaxLocalStack = 64 * CalleeReach;

// Entries look at only so many segments besides the first, so that deep recursion through huge
// frames stays linear.
constexpr std::size_t NearSegments = 8;

} // namespace

std::span<const Step> ShadowStack::apply(const RawEvent &event, std::uint64_t tick) {
  steps_.clear();
  if (failed())
    return {};
  const Position position = event.position();
  switch (event.kind()) {
  case RawKind::Enter:
    enter({position, tick, event.function(), 0});
    break;
  case RawKind::Inherit:
    push(Step::Resume,
         {position, tick, event.function(), static_cast<std::uint32_t>(event.ticks & 3)});
    break;
  case RawKind::Return:
    leave(Step::Return, position, event.function());
    break;
  case RawKind::Throw:
    leave(Step::Throw, position, event.function());
    break;
  case RawKind::Cancel:
    leave(Step::Jump, position, event.function());
    break;
  case RawKind::Land:
  case RawKind::SwitchBack:
    arrive(position, event.function(), event.kind() == RawKind::Land);
    break;
  case RawKind::SwitchAway:
    switchAway(position, event.function());
    break;
  default:
    break;
  }
  return steps_.span();
}

// A stack that is switched away already takes no notice of this event.
std::optional<RawEvent> ShadowStack::restatedSwitch() const {
  if (!isSwitchedAway())
    return {};
  return RawEvent{
      RawEvent::describe(RawKind::SwitchAway, UnknownStack, 0) | awayPosition_ << PositionShift, 0};
}

void ShadowStack::restoreOpen(const OpenCall &call) {
  push(Step::Resume, call);
  steps_.clear();
}

void ShadowStack::restoreParked(std::span<const OpenCall> calls) {
  if (!calls.empty())
    failed_ |= !parked_.add(calls, calls.back().position, /*announced=*/false);
}

void ShadowStack::copyParked(const ShadowStack &other) {
  other.parked_.forEach([&](ParkedStacks::Stack &stack) {
    failed_ |= !parked_.add(stack.calls(), stack.stoppedAt, stack.announced);
  });
}

void ShadowStack::enter(OpenCall call) {
  call.flags = StackBase;
  if (isSwitchedAway()) {
    call.flags |= FiberBase;
    return push(Step::Enter, call);
  }
  const Home home = nearestHome(call.position, /*announcedToo=*/false);
  const std::size_t callers = countAbove(home.calls, call.position);
  const std::span<const OpenCall> left = home.calls.subspan(callers);
  const bool belongs = left.empty() ? callers > 0 && !isInLargeFrame(home, call.position)
                                    : height(call.position, left.front().position) <= SiblingReach;
  // Above all of a parked stack's calls, a new fiber is reusing its memory.
  if (belongs && (callers > 0 || !home.parked)) {
    call.flags = callers > 0 ? 0 : left.front().flags;
    moveTo(home, /*byJump=*/false);
    popTo(open_.size() - std::min(left.size(), open_.size()), Step::Jump);
  }
  push(Step::Enter, call);
}

// Whether `position` is on a signal stack among the locals of the last call of `home`. They are so
// large that its callee began the next segment.
bool ShadowStack::isInLargeFrame(const Home &home, Position position) const {
  if (home.parked || home.segment + 1 >= bases_.size())
    return false;
  const OpenCall &callee = open_[bases_[home.segment + 1]];
  const std::int64_t aboveCallee = height(position, callee.position);
  return !(callee.flags & FiberBase) && aboveCallee > SiblingReach &&
         aboveCallee <= MaxLocalStack &&
         height(home.calls.back().position, position) >= MinSignalFrame;
}

void ShadowStack::leave(Step::Kind kind, Position position, std::uint32_t function) {
  const Home home = homeOfCall(position, function);
  if (home.calls.empty())
    return;
  const std::size_t ending = home.calls.size() - countAbove(home.calls, position);
  moveTo(home, /*byJump=*/false);
  if (failed())
    return;
  const std::size_t depth = open_.size() - ending;
  popTo(depth + 1, Step::Jump);
  popTo(depth, kind);
}

void ShadowStack::arrive(Position position, std::uint32_t hint, bool byJump) {
  Home home;
  if (awayDepth_ != None && (position == awayPosition_ || hint == ThreadStack)) {
    closeSegmentsFrom(std::lower_bound(bases_.begin(), bases_.end(), awayDepth_) - bases_.begin(),
                      byJump);
    awayDepth_ = None;
    return;
  }
  parked_.forEachNear(position, [&](ParkedStacks::Stack &stack) {
    if (stack.announced && stack.stoppedAt == position)
      home = {.parked = &stack, .calls = stack.calls()};
  });
  if (home.parked)
    return moveTo(home, byJump);
  home = nearestHome(position, /*announcedToo=*/byJump);
  if (hint > ThreadStack && !home.parked)
    return parkFiber(open_.empty() ? 0 : open_.back().position, /*announced=*/false);
  // A switch comes back to exactly where it left, so this one is on a stack with no open calls.
  if (home.calls.empty() || (!byJump && !home.parked && awayDepth_ != None && awayPosition_ != 0))
    return;
  const std::size_t left = home.calls.size() - countAbove(home.calls, position);
  moveTo(home, byJump);
  popTo(open_.size() - std::min(left, open_.size()), Step::Jump);
}

void ShadowStack::switchAway(Position position, std::uint32_t hint) {
  if (hint == ThreadStack)
    return leaveThreadStack(position);
  const bool seemedAtHome = awayDepth_ == None && innermostFiber() == None;
  // The switch to this fiber was not seen, so its calls began like any others.
  if (seemedAtHome && hint != UnknownStack)
    if (const std::size_t first = firstSegmentWithin(position, hint); first < bases_.size())
      open_[bases_[first]].flags |= FiberBase;
  parkFiber(position, /*announced=*/true);
  if (seemedAtHome && hint == UnknownStack)
    awayPosition_ = position;
}

void ShadowStack::leaveThreadStack(Position position) {
  // If the switch back here was not seen, the calls since then were taken for a fiber's.
  const std::size_t first = firstSegmentWithin(position, FiberReach);
  for (std::size_t segment = first; segment < bases_.size(); ++segment)
    open_[bases_[segment]].flags = StackBase;
  parkFiber(open_.empty() ? 0 : open_.back().position, /*announced=*/false);
  awayPosition_ = position;
}

// Parks the fiber that is open, if one is. The next entry then starts another.
void ShadowStack::parkFiber(Position stoppedAt, bool announced) {
  if (awayDepth_ == None)
    awayPosition_ = 0;
  if (const std::size_t fiber = innermostFiber(); fiber != None)
    park(fiber, stoppedAt, announced);
  awayDepth_ = open_.size();
}

ShadowStack::Home ShadowStack::nearestHome(Position position, bool announcedToo) const {
  Home best;
  std::int64_t least = CalleeReach + 1;
  const auto consider = [&](const Home &home) {
    if (const std::int64_t distance = distanceTo(home.calls, position); distance < least) {
      least = distance;
      best = home;
    }
  };
  const std::size_t lowest = bases_.size() - std::min(bases_.size(), NearSegments);
  for (std::size_t segment = bases_.size(); segment-- > lowest;)
    consider({.segment = segment, .calls = segmentCalls(segment)});
  if (lowest > 0)
    consider({.segment = 0, .calls = segmentCalls(0)});
  parked_.forEachNear(position, [&](ParkedStacks::Stack &stack) {
    if (announcedToo || !stack.announced)
      consider({.parked = &stack, .calls = stack.calls()});
  });
  return best;
}

ShadowStack::Home ShadowStack::homeOfCall(Position position, std::uint32_t function) const {
  const auto holds = [&](std::span<const OpenCall> calls) {
    const std::size_t index = countAbove(calls, position);
    return index < calls.size() && calls[index].position == position &&
           calls[index].function == function;
  };
  if (!bases_.empty() && holds(segmentCalls(bases_.size() - 1)))
    return {.segment = bases_.size() - 1, .calls = segmentCalls(bases_.size() - 1)};
  Home home;
  parked_.forEachNear(position, [&](ParkedStacks::Stack &stack) {
    if (holds(stack.calls()))
      home = {.parked = &stack, .calls = stack.calls()};
  });
  for (std::size_t segment = bases_.size(); !home.parked && segment-- > 0;)
    if (holds(segmentCalls(segment)))
      return {.segment = segment, .calls = segmentCalls(segment)};
  return home;
}

// Makes the calls of `home` the innermost.
void ShadowStack::moveTo(const Home &home, bool byJump) {
  if (!home.parked) {
    closeSegmentsFrom(home.segment + 1, byJump);
    if (awayDepth_ != None && open_.size() <= awayDepth_)
      awayDepth_ = None;
    return;
  }
  // Parking may replace the stack that is resumed, so that is taken out first.
  Array<OpenCall> resumed;
  failed_ |= !resumed.append(home.calls);
  parked_.remove(home.parked);
  if (const std::size_t fiber = innermostFiber(); fiber != None)
    park(fiber, open_.back().position, /*announced=*/false);
  if (!resumed.empty())
    resumed[0].flags = StackBase | FiberBase;
  for (const OpenCall &call : resumed)
    push(Step::Resume, call);
}

// A jump abandons a signal stack, but a fiber may run again.
void ShadowStack::closeSegmentsFrom(std::size_t segment, bool byJump) {
  while (bases_.size() > segment && !failed()) {
    const std::size_t fiber = innermostFiber();
    if (fiber != None && fiber >= segment)
      park(fiber, open_.back().position, /*announced=*/false);
    else if (byJump)
      popTo(bases_[segment], Step::Jump);
    else
      park(bases_.size() - 1, open_.back().position, /*announced=*/false);
  }
}

void ShadowStack::park(std::size_t segment, Position stoppedAt, bool announced) {
  failed_ |= !parked_.add(calls().subspan(bases_[segment]), stoppedAt, announced);
  popTo(bases_[segment], Step::Suspend);
}

std::size_t ShadowStack::innermostFiber() const {
  const std::size_t lowest = bases_.size() - std::min(bases_.size(), NearSegments);
  for (std::size_t segment = bases_.size(); segment-- > lowest;)
    if (open_[bases_[segment]].flags & FiberBase)
      return segment;
  return None;
}

// The segments from this one on all begin less than `reach` above `position`.
std::size_t ShadowStack::firstSegmentWithin(Position position, std::int64_t reach) const {
  const auto isWithin = [&](std::size_t base) {
    const std::int64_t above = height(open_[base].position, position);
    return above >= 0 && above < reach;
  };
  const std::size_t lowest = bases_.size() - std::min(bases_.size(), NearSegments);
  std::size_t first = bases_.size();
  while (first > lowest && isWithin(bases_[first - 1]))
    --first;
  return first;
}

std::span<const OpenCall> ShadowStack::segmentCalls(std::size_t segment) const {
  const std::size_t end = segment + 1 < bases_.size() ? bases_[segment + 1] : open_.size();
  return calls().subspan(bases_[segment], end - bases_[segment]);
}

void ShadowStack::push(Step::Kind kind, const OpenCall &call) {
  if (!open_.push(call))
    return;
  if (open_.size() == 1)
    open_.back().flags |= StackBase;
  if (open_.back().flags)
    bases_.push(open_.size() - 1);
  steps_.push({kind, open_.back()});
}

void ShadowStack::popTo(std::size_t depth, Step::Kind kind) {
  for (; open_.size() > depth; open_.pop())
    steps_.push({kind, open_.back()});
  while (!bases_.empty() && bases_.back() >= depth)
    bases_.pop();
  if (awayDepth_ != None && awayDepth_ > depth)
    awayDepth_ = None;
}

} // namespace weft::format
