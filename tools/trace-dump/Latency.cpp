#include "tools/trace-dump/Latency.h"

#include "tools/cli/Text.h"
#include "tools/trace-dump/Units.h"

namespace weft::dump {

Latency::Latency(const reader::Trace &trace, reader::FunctionSet functions, std::size_t slowestKept)
    : Statistics(trace), functions_(std::move(functions)), slowestKept_(slowestKept) {}

void Latency::leave(const reader::Call &call) {
  Statistics::leave(call);
  add(call);
}

void Latency::abandon(const reader::Call &call) {
  Statistics::abandon(call);
  add(call);
}

bool Latency::isSlower(const SlowCall &one, const SlowCall &other) {
  return std::pair(one.durationNs, other.startNs) > std::pair(other.durationNs, one.startNs);
}

void Latency::add(const reader::Call &call) {
  if (!functions_[call.function->index] || !call.isLastStretch())
    return;
  durations_.add(call.runningNs());
  estimated_ |= call.estimated;
  const SlowCall slow{call.runningNs(), call.firstStartNs(), call.endNs, thread_, call.estimated};
  if (slowest_.size() == slowestKept_) {
    if (!isSlower(slow, slowest_.front()))
      return;
    std::ranges::pop_heap(slowest_, isSlower);
    slowest_.pop_back();
  }
  slowest_.push_back(slow);
  std::ranges::push_heap(slowest_, isSlower);
}

std::vector<Latency::SlowCall> Latency::slowestFirst() const {
  std::vector<SlowCall> calls = slowest_;
  std::ranges::sort(calls, isSlower);
  return calls;
}

// It names the same traces, since they decide where the time line starts.
std::string Latency::replayCommand(const SlowCall &call, const QueryOptions &options) {
  std::string command =
      fmt::format("trace-dump replay --tid {} --from {}ns --to {}ns{}", call.thread->tid,
                  call.startNs, call.endNs, options.filters.functionWords());
  for (const std::string &path : options.paths)
    command += " " + cli::shellWord(path.starts_with('-') ? "./" + path : path);
  return command;
}

void Latency::printText(cli::Output &out, const QueryOptions &options) const {
  if (empty())
    return;
  constexpr std::uint64_t LongestBar = 50;
  const std::vector<Histogram::Range> ranges = durations_.byPowersOfTwo();
  const std::uint64_t most = std::ranges::max(ranges, {}, &Histogram::Range::count).count;
  out << "\n   at least       calls\n";
  for (const auto &[fromNs, count] : ranges)
    out.print("{} {:11}{}{}\n", DurationText(fromNs, estimated_).aligned(), count,
              count == 0 ? "" : "  ", std::string((count * LongestBar + most - 1) / most, '#'));
  out << "\nThe slowest calls:\n";
  for (const SlowCall &call : slowestFirst())
    out << DurationText(call.durationNs, call.estimated).aligned() << "  "
        << cli::terminalText(replayCommand(call, options)) << '\n';
}

std::string Latency::jsonMembers(const QueryOptions &options) const {
  std::string json = ",\n \"histogram\": [";
  for (std::string_view separator; const auto &[fromNs, count] : durations_.byPowersOfTwo())
    json += fmt::format(R"({}{{"from_ns": {}, "calls": {}}})", std::exchange(separator, ", "),
                        fromNs, count);
  json += "],\n \"slowest\": [";
  for (std::string_view separator; const SlowCall &call : slowestFirst())
    json +=
        fmt::format("{}\n  {{\"pid\": {}, \"tid\": {}, \"start_ns\": {}, \"duration_ns\": {}, "
                    "{}\"replay\": {}}}",
                    std::exchange(separator, ","), call.thread->process->pid, call.thread->tid,
                    call.startNs, call.durationNs, call.estimated ? "\"estimated\": true, " : "",
                    cli::jsonString(replayCommand(call, options)));
  return json + "]";
}

} // namespace weft::dump
