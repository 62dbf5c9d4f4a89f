// The step from one event to the next is time that the innermost call spent in its own code. Steps
// with a reading at both ends show how long each kind of step usually is, and the time between two
// readings is shared among the steps there in those proportions.
#include "tools/reader/Estimate.h"

#include "tools/reader/TextMap.h"

namespace weft::reader {
namespace {

// For a function with no timed step.
constexpr double DefaultStepNs = 20;
// One preempted step must not colour all the others.
constexpr std::uint64_t LongestSampleNs = 2000;
// Time beyond this many times the usual is a stall. The recorder reads the clock at the first event
// after a stall, so it belongs to the last step.
constexpr double MostStretch = 8;
// About what a hook and the least work take.
constexpr double ShortestStepNs = 6;

struct Samples {
  std::uint64_t totalNs = 0;
  std::uint32_t count = 0;

  void add(std::uint64_t ns) {
    totalNs += std::min(ns, LongestSampleNs);
    ++count;
  }
  double meanNs() const { return static_cast<double>(totalNs) / count; }
};

// A kind of step is a stretch of one function: from its entry or one callee, to its exit or another.
class StepKinds {
public:
  explicit StepKinds(const DecodedChunk &chunk) {
    std::vector<std::uint32_t> stack{0};
    for (const DecodedChunk::OpenCall &call : chunk.openCalls)
      stack.push_back(call.function);
    kindOfStep_.reserve(chunk.events.size());
    std::uint32_t ended = 0;
    for (const Event &event : chunk.events) {
      kindOfStep_.push_back(
          kindOf(stack.back(), ended, event.depthChange > 0 ? event.function : 0));
      ended = event.depthChange < 0 ? stack.back() : 0;
      if (event.depthChange > 0)
        stack.push_back(event.function);
      else if (event.depthChange < 0)
        stack.pop_back();
    }
  }

  // A step has the index of the event that ends it.
  void addSample(std::size_t step, std::uint64_t ns) { kinds_[kindOfStep_[step]].samples.add(ns); }

  void settle() {
    std::unordered_map<std::uint32_t, Samples> byFunction;
    for (const Kind &kind : kinds_) {
      byFunction[kind.function].totalNs += kind.samples.totalNs;
      byFunction[kind.function].count += kind.samples.count;
    }
    for (Kind &kind : kinds_) {
      const Samples &best = kind.samples.count ? kind.samples : byFunction[kind.function];
      kind.usualNs = best.count ? best.meanNs() : DefaultStepNs;
    }
  }

  void shortenAll(double ns) {
    for (Kind &kind : kinds_)
      kind.usualNs = std::max(kind.usualNs - ns, ShortestStepNs);
  }

  double usualNs(std::size_t step) const { return kinds_[kindOfStep_[step]].usualNs; }

private:
  struct Kind {
    std::uint32_t function;
    Samples samples;
    double usualNs = 0;
  };

  std::uint32_t kindOf(std::uint32_t function, std::uint32_t calleeBefore,
                       std::uint32_t calleeAfter) {
    const std::uint64_t callees = std::uint64_t{calleeBefore} << 32 | calleeAfter;
    const std::uint32_t number = numbers_.add(function, callees, numbers_.size());
    if (number == kinds_.size())
      kinds_.push_back({function});
    return number;
  }

  TextMap numbers_;
  std::vector<Kind> kinds_;
  std::vector<std::uint32_t> kindOfStep_;
};

// The steps between two readings. Event `last` has the second, and those from `first` up to it have
// the time of the first.
struct Gap {
  std::size_t first, last;
  double spanNs, usualNs;

  bool hasStalled() const { return spanNs > MostStretch * usualNs; }
};

// Events after the chunk's last reading keep its time: the next reading could be just as early.
template <class Visit>
void forEachGap(std::span<const Event> events, const StepKinds &kinds, Visit visit) {
  double usualNs = 0;
  for (std::size_t first = 0, last = 0; last < events.size(); ++last) {
    usualNs += kinds.usualNs(last);
    if (events[last].estimated)
      continue;
    if (last > first)
      visit(Gap{first, last, static_cast<double>(events[last].time - events[first].time), usualNs});
    first = last + 1;
    usualNs = 0;
  }
}

// What reading the clock adds to a step, which makes the samples too long for the gaps.
double timingCostNs(std::span<const Event> events, const StepKinds &kinds) {
  double excessNs = 0;
  double steps = 0;
  forEachGap(events, kinds, [&](const Gap &gap) {
    if (gap.hasStalled())
      return;
    excessNs += gap.usualNs - gap.spanNs;
    steps += static_cast<double>(gap.last + 1 - gap.first);
  });
  return excessNs > 0 ? excessNs / steps : 0;
}

void spread(std::span<Event> events, const Gap &gap, const StepKinds &kinds) {
  const double stretch = gap.hasStalled() ? 1 : gap.spanNs / gap.usualNs;
  double elapsedNs = 0;
  for (std::size_t step = gap.first; step < gap.last; ++step) {
    elapsedNs += kinds.usualNs(step) * stretch;
    events[step].time += static_cast<std::uint64_t>(std::min(elapsedNs, gap.spanNs));
  }
}

} // namespace

void estimateTimes(DecodedChunk &chunk) {
  const std::span<Event> events(chunk.events.begin(), chunk.events.end());
  StepKinds kinds(chunk);
  for (std::size_t index = 1; index < events.size(); ++index)
    if (!events[index - 1].estimated && !events[index].estimated)
      kinds.addSample(index, events[index].time - events[index - 1].time);
  kinds.settle();
  kinds.shortenAll(timingCostNs(events, kinds));
  forEachGap(events, kinds, [&](const Gap &gap) { spread(events, gap, kinds); });
}

} // namespace weft::reader
