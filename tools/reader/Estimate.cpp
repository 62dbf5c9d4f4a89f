// The step from one event to the next is time that the innermost call spent in its own code. Steps
// with a reading at both ends show how long each function's steps usually are, and the time between
// two readings is shared among the steps there in those proportions.
#include "tools/reader/Estimate.h"

namespace weft::reader {
namespace {

// For a function with no timed step.
constexpr double DefaultStepNs = 20;
// One preempted step must not colour all the others.
constexpr std::uint64_t LongestSampleNs = 2000;
// Time beyond this many times the usual is a stall. The recorder reads the clock at the first event
// after a stall, so it belongs to the last step.
constexpr double MostStretch = 8;

class StepLengths {
public:
  void add(std::uint32_t function, std::uint64_t ns) {
    Samples &samples = byFunction_[function];
    samples.totalNs += std::min(ns, LongestSampleNs);
    ++samples.count;
  }

  double usualNs(std::uint32_t function) const {
    const auto found = byFunction_.find(function);
    if (found == byFunction_.end())
      return DefaultStepNs;
    return std::max(1.0, static_cast<double>(found->second.totalNs) / found->second.count);
  }

private:
  struct Samples {
    std::uint64_t totalNs = 0;
    std::uint32_t count = 0;
  };
  std::unordered_map<std::uint32_t, Samples> byFunction_;
};

// For each event, the function that was running just before it.
std::vector<std::uint32_t> runningFunctions(const DecodedChunk &chunk) {
  std::vector<std::uint32_t> stack{0}, running;
  running.reserve(chunk.events.size());
  for (const DecodedChunk::OpenCall &call : chunk.openCalls)
    stack.push_back(call.function);
  for (const Event &event : chunk.events) {
    running.push_back(stack.back());
    if (event.depthChange > 0)
      stack.push_back(event.function);
    else if (event.depthChange < 0)
      stack.pop_back();
  }
  return running;
}

// The last event has a reading, and the others come after the one at `startNs`.
void spread(std::span<Event> events, std::span<const double> usualNs, std::uint64_t startNs) {
  double totalNs = 0;
  for (const double ns : usualNs)
    totalNs += ns;
  const std::uint64_t spanNs = events.back().time - startNs;
  const double needed = static_cast<double>(spanNs) / totalNs;
  const double stretch = needed > MostStretch ? 1 : needed;
  double elapsedNs = 0;
  for (std::size_t index = 0; index + 1 < events.size(); ++index) {
    elapsedNs += usualNs[index] * stretch;
    events[index].time = startNs + std::min(static_cast<std::uint64_t>(elapsedNs), spanNs);
  }
}

} // namespace

void estimateTimes(DecodedChunk &chunk) {
  const std::span<Event> events(chunk.events.begin(), chunk.events.end());
  const std::vector<std::uint32_t> running = runningFunctions(chunk);
  StepLengths lengths;
  for (std::size_t index = 1; index < events.size(); ++index)
    if (!events[index - 1].estimated && !events[index].estimated)
      lengths.add(running[index], events[index].time - events[index - 1].time);

  // Events after the chunk's last reading keep its time: the next reading could be just as early.
  std::vector<double> usualNs;
  for (std::size_t first = 0, last = 0; last < events.size(); ++last) {
    if (events[last].estimated)
      continue;
    if (last > first) {
      usualNs.clear();
      for (std::size_t index = first; index <= last; ++index)
        usualNs.push_back(lengths.usualNs(running[index]));
      spread(events.subspan(first, usualNs.size()), usualNs, events[first].time);
    }
    first = last + 1;
  }
}

} // namespace weft::reader
