#include "tools/trace-dump/Latency.h"

#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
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
  if (!functions_.has(*call.function) || !call.isLastStretch())
    return;
  durations_.add(call.runningNs());
  estimated_ |= call.estimated;
  SlowCall slow{call.runningNs(), call.firstStartNs(), call.endNs,      thread_,
                call.estimated,   call.function,       call.signature()};
  if (slowest_.size() == slowestKept_) {
    if (!isSlower(slow, slowest_.front()))
      return;
    std::ranges::pop_heap(slowest_, isSlower);
    slowest_.pop_back();
  }
  slow.entryData = call.entryData();
  slow.resultData = call.exit == reader::Exit::Return ? call.exitData() : "";
  slowest_.push_back(std::move(slow));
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
  reader::Values values(reader::Values::Text);
  for (const SlowCall &call : slowestFirst()) {
    out << DurationText(call.durationNs, call.estimated).aligned() << "  ";
    if (!call.entryData.empty() || !call.resultData.empty()) {
      out << cli::terminalText(shortenTemplates(call.function->name)) << '('
          << values.arguments(call.signature, call.entryData) << ')';
      if (!call.resultData.empty())
        out << " = " << values.result(call.signature, call.resultData);
      out.print("\n{:{}}  ", "", DurationText::Width);
    }
    out << cli::terminalText(replayCommand(call, options)) << '\n';
  }
}

std::string Latency::jsonMembers(const QueryOptions &options) const {
  std::string json = ",\n \"histogram\": [";
  for (std::string_view separator; const auto &[fromNs, count] : durations_.byPowersOfTwo())
    json += fmt::format(R"({}{{"from_ns": {}, "calls": {}}})", std::exchange(separator, ", "),
                        fromNs, count);
  json += "],\n \"slowest\": [";
  reader::Values values(reader::Values::Json);
  const auto addMember = [&](std::string_view key, std::string_view value) {
    if (!value.empty())
      json += fmt::format(", \"{}\": {}", key, value);
  };
  for (std::string_view separator; const SlowCall &call : slowestFirst()) {
    json += fmt::format("{}\n  {{\"pid\": {}, \"tid\": {}, \"start_ns\": {}, \"duration_ns\": {}",
                        std::exchange(separator, ","), call.thread->process->pid, call.thread->tid,
                        call.startNs, call.durationNs);
    addMember("estimated", call.estimated ? "true" : "");
    addMember("args", values.arguments(call.signature, call.entryData));
    addMember("result", values.result(call.signature, call.resultData));
    addMember("replay", cli::jsonString(replayCommand(call, options)));
    json += '}';
  }
  return json + "]";
}

} // namespace weft::dump
