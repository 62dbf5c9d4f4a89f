#include "tools/trace-dump/export/Timeline.h"

#include "tools/cli/Text.h"
#include "tools/trace-dump/Names.h"

#include <array>
#include <cmath>
#include <utility>

#include <fmt/core.h>

namespace weft::dump {

// Viewers merge whatever has one id, but exec, reuse and other hosts all repeat them.
std::uint32_t Timeline::claimId(std::uint32_t wanted) {
  const bool isFree = wanted != 0 && wanted <= LinuxIdLimit && claimedIds_.insert(wanted).second;
  return isFree ? wanted : ++lastSpareId_;
}

void Timeline::beginProcess(const reader::Process &process) {
  process_ = &process;
  pid_ = claimId(process.pid);
  hasMainThread_ = false;
  counters_.clear();
  std::string name(baseName(process.program));
  if (pid_ != process.pid)
    name += fmt::format(" (pid {} on {})", process.pid, process.host);
  addProcess({++lastTrack_, cli::terminalText(name)}, pid_);
}

// Its tracks wait for its first event, so that filters leave no empty ones.
void Timeline::beginThread(const reader::Thread &thread) {
  thread_ = &thread;
  lanes_.clear();
  lane_ = NoLane;
  lastNs_ = 0;
}

void Timeline::addLane() {
  if (thread_->process != process_)
    beginProcess(*thread_->process);
  std::string name = thread_->name;
  std::uint32_t tid = pid_;
  if (!lanes_.empty()) {
    tid = ++lastSpareId_;
    name += fmt::format(" (tid {} from depth {})", thread_->tid, lanes_.size() * LevelsInLane);
  } else if (thread_->tid != process_->pid || std::exchange(hasMainThread_, true)) {
    tid = claimId(thread_->tid);
    if (tid != thread_->tid)
      name += fmt::format(" (tid {})", thread_->tid);
  }
  lanes_.push_back({{++lastTrack_, cli::terminalText(name)}, tid});
  addThread(lanes_.back().track, pid_, tid);
}

void Timeline::selectLane(std::uint32_t lane) {
  while (lanes_.size() <= lane)
    addLane();
  lane_ = lane;
  selectThread(lanes_[lane].track, pid_, lanes_[lane].tid);
}

void Timeline::enter(const reader::Call &call) {
  selectLaneOf(call.depth);
  std::array<Detail, 2> details;
  std::size_t size = 0;
  if (const std::string_view arguments = values_.arguments(call); arguments.size() > 2)
    details[size++] = {"args", arguments};
  if (call.origin != reader::Origin::Called)
    details[size++] = {call.origin == reader::Origin::Resumed ? "resumed" : "began_earlier",
                       "true"};
  beginCall(call.startNs, *call.function, {details.data(), size});
}

void Timeline::leave(const reader::Call &call) {
  selectLaneOf(call.depth);
  std::array<Detail, 3> details;
  std::size_t size = 0;
  std::string exit;
  if (call.exit != reader::Exit::Return) {
    exit = cli::jsonString(reader::exitName(call.exit));
    details[size++] = {"exit", exit};
    if (const NoteFields exception = call.exception(); exception.isException())
      details[size++] = {"exception", notes_.exception(exception)};
  } else if (const std::string_view result = values_.result(call); !result.empty()) {
    details[size++] = {"result", result};
  }
  if (call.estimated)
    details[size++] = {"estimated", "true"};
  lastNs_ = call.endNs;
  endCall(call.endNs, *call.function, {details.data(), size});
}

void Timeline::note(const reader::Note &note) {
  const NoteFields fields = note.fields();
  if (fields.kind == NoteKind::Unknown)
    return;
  selectLaneOf(note.depth);
  lastNs_ = std::max(lastNs_, note.ns);
  if (fields.isException())
    noteException(note.ns, fields);
  else if (fields.kind == NoteKind::Mark)
    instant(note.ns, cli::terminalText(fields.name), {});
  else if (fields.kind == NoteKind::Counter)
    noteCounter(note.ns, fields);
  else
    noteSpan(note.ns, fields);
}

void Timeline::noteException(std::uint64_t ns, const NoteFields &note) {
  const std::string place = cli::jsonString(fmt::format("{}:{}", note.file, note.line));
  const std::array<Detail, 2> details{{{"exception", notes_.exception(note)}, {"at", place}}};
  instant(ns, cli::terminalText(fmt::format("[{}] {}", format::nameOf(note.kind), note.name)),
          {details.data(), note.file.empty() ? 1U : 2U});
}

void Timeline::noteCounter(std::uint64_t ns, const NoteFields &note) {
  // A graph has no place for such a value, and JSON no spelling.
  if (!std::isfinite(note.value))
    return instant(ns, cli::terminalText(fmt::format("{} = {}", note.name, note.value)), {});
  auto counter = counters_.find(note.name);
  if (counter == counters_.end()) {
    counter = counters_.emplace(note.name, Track{++lastTrack_, cli::terminalText(note.name)}).first;
    addCounter(counter->second);
  }
  count(ns, counter->second, note.value);
}

// Spans of one name nest, but they may overlap calls and other spans.
void Timeline::noteSpan(std::uint64_t ns, const NoteFields &note) {
  const bool begins = note.kind == NoteKind::SpanBegin;
  auto entry = spans_.find(note.name);
  if (!begins && (entry == spans_.end() || entry->second.open == 0))
    return instant(ns, cli::terminalText(fmt::format("[end] {}", note.name)), {});
  if (entry == spans_.end()) {
    entry = spans_.emplace(note.name, Spans{{++lastTrack_, cli::terminalText(note.name)}}).first;
    addSpans(entry->second.track);
  }
  Spans &spans = entry->second;
  spans.open = begins ? spans.open + 1 : spans.open - 1;
  span(ns, spans.track, begins);
}

void Timeline::gap(std::uint64_t ns, std::uint32_t depth) {
  selectLaneOf(depth);
  instant(ns, "[calls are missing here]", {});
}

void Timeline::endThread(const reader::Thread & /*thread*/) {
  for (auto &[name, spans] : spans_)
    for (; spans.open > 0; --spans.open)
      span(lastNs_, spans.track, /*begins=*/false);
  spans_.clear();
}

} // namespace weft::dump
