#include "tools/trace-dump/Drops.h"

#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"
#include "tools/trace-dump/Units.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include <fmt/core.h>

namespace weft::dump {

Drops::Drops(const reader::Trace &trace) : trace_(trace), wasDropped_(trace.functions().size()) {
  std::map<std::pair<const reader::Process *, const reader::Function *>, std::size_t> places;
  for (const reader::Drop &drop : trace.drops()) {
    const auto key = std::pair(drop.process, drop.function);
    if (!drop.isRestored && places.try_emplace(key, dropped_.size()).second)
      dropped_.push_back({&drop});
    const auto place = places.find(key);
    if (place == places.end())
      continue;
    wasDropped_[drop.function->index] = true;
    std::vector<Period> &periods = dropped_[place->second].periods;
    if (drop.isRestored)
      periods.back().toNs = drop.timeNs;
    else if (periods.empty() || periods.back().toNs)
      periods.push_back({drop.timeNs});
  }
}

std::vector<std::string> Drops::lines(std::size_t most) const {
  if (empty())
    return {};
  std::vector<std::string> lines{
      fmt::format("overhead= dropped {}: {}",
                  counted(std::ranges::count(wasDropped_, true), "function"), Meaning)};
  NameCache names = distinctTerminalNames(trace_, /*full=*/false);
  for (const auto &[first, periods] : std::span(dropped_).first(std::min(most, dropped_.size()))) {
    std::string line = "  " + names[*first->function];
    if (trace_.processes().size() > 1)
      line += fmt::format(" in process {}", first->process->pid);
    line += ": after " + counted(first->afterCalls, "call");
    for (const auto &[fromNs, toNs] : periods)
      line += fmt::format(", from {} {}{}", DurationText(fromNs).trimmed(), toNs ? "to " : "on",
                          toNs ? DurationText(*toNs).trimmed() : "");
    lines.push_back(std::move(line));
  }
  if (dropped_.size() > most)
    lines.push_back(
        fmt::format("  and {} more; 'trace-dump info' lists them all", dropped_.size() - most));
  return lines;
}

std::string Drops::legend(std::size_t most) const {
  std::string text = empty() ? "" : "\n";
  for (const std::string &line : lines(most))
    text += line + '\n';
  return text;
}

std::string Drops::json() const {
  std::string json = "[";
  for (std::string_view separator; const auto &[first, periods] : dropped_) {
    json += fmt::format(
        "{}\n  {{\"name\": {}, \"symbol\": {}, \"pid\": {}, \"after_calls\": {}, \"periods\": [",
        std::exchange(separator, ","), cli::jsonString(first->function->name),
        cli::jsonString(first->function->symbol), first->process->pid, first->afterCalls);
    for (std::string_view between; const auto &[fromNs, toNs] : periods)
      json += fmt::format(R"({}{{"from_ns": {}, "to_ns": {}}})", std::exchange(between, ", "),
                          fromNs, toNs ? std::to_string(*toNs) : "null");
    json += "]}";
  }
  return json + "]";
}

} // namespace weft::dump
