// Opens a trace's files and puts them on one time line.
#include "tools/reader/FindTraces.h"
#include "tools/reader/Liveness.h"
#include "tools/reader/TraceData.h"

#include <filesystem>

#include <fmt/core.h>

namespace weft::reader {
namespace {

// An open descriptor keeps a file readable when a ring's writer deletes it to make room.
constexpr std::size_t MostOpenFiles = 128;

void openFiles(const std::vector<std::string> &paths, TraceData &trace) {
  std::size_t openFiles = 0;
  std::string firstError;
  const TraceFiles files = findTraces(paths);
  trace.snapshotsLeftOut = files.leftOut;
  for (const TraceFiles::File &file : files.chosen) {
    try {
      auto recording = indexRecording(file.path, trace.functions, trace.problems);
      if (++openFiles > MostOpenFiles || recording->file.holdsScarceDescriptor()) {
        recording->file.release();
        --openFiles;
      }
      trace.recordings.push_back(std::move(recording));
    } catch (const OutOfDescriptors &) {
      throw;
    } catch (const Error &error) {
      if (file.named)
        throw;
      if (std::error_code ignored;
          files.chosen.size() > 1 && !exists(std::filesystem::symlink_status(file.path, ignored)))
        continue;
      trace.problems.add(error.what());
      if (firstError.empty())
        firstError = error.what();
    }
  }
  if (trace.recordings.empty())
    throw Error(firstError);
  trace.functions.finish();
}

// Without its Process block, a file's time starts at its first event.
void guessStart(Recording &recording) {
  std::uint64_t tick = UINT64_MAX;
  for (const auto &[number, thread] : recording.threads)
    tick = std::min(tick, thread.chunks.front().firstTick);
  recording.start = {tick, 0};
  if (recording.samples.size() < 2)
    return recording.samples.clear();
  const auto [first, last] =
      std::ranges::minmax(recording.samples, {}, &format::ClockSample::ticks);
  const Clock clock(first, 0, {last});
  const std::uint64_t earlierNs =
      clock.ns(first.ticks + (first.ticks - std::min(tick, first.ticks)));
  recording.start = {std::min(tick, first.ticks),
                     first.monotonicNs - std::min(first.monotonicNs, earlierNs)};
}

// The processes of one run on one host share the monotonic clock. Otherwise there is only the time
// of day to go by.
void placeOnTimeLine(std::vector<std::unique_ptr<Recording>> &recordings) {
  std::ranges::sort(recordings, {}, [](const auto &each) { return each->start.monotonicNs; });
  std::map<std::pair<std::string, std::uint64_t>, const Recording *> firstOfRun;
  std::uint64_t originNs = UINT64_MAX;
  for (const auto &recording : recordings) {
    if (!recording->hasStart)
      continue;
    Process &process = recording->process;
    const Recording *first =
        firstOfRun.try_emplace({process.host, process.run}, recording.get()).first->second;
    process.startNs =
        first->process.startUnixNs + (recording->start.monotonicNs - first->start.monotonicNs);
    originNs = std::min(originNs, process.startNs);
  }
  for (const auto &recording : recordings) {
    Process &process = recording->process;
    if (recording->hasStart)
      process.startNs = std::min(process.startNs - originNs, MaxNs);
    else
      guessStart(*recording);
    recording->clock = Clock(recording->start, process.startNs, recording->samples);
  }
  std::ranges::sort(recordings, {}, [](const auto &each) {
    return std::tie(each->process.startNs, each->process.path);
  });
}

void reportGaps(const Recording &recording, const ThreadRecord &thread, Problems &problems) {
  const auto seconds = [&](std::uint64_t tick) {
    return static_cast<double>(recording.clock.ns(tick)) / 1e9;
  };
  for (std::size_t index = 1; index < thread.chunks.size(); ++index) {
    const ChunkEntry &before = thread.chunks[index - 1], &after = thread.chunks[index];
    if (after.sequence - before.sequence > 1)
      problems.add(fmt::format("{}: the calls of thread {} from {:.6f} s to {:.6f} s are missing",
                               recording.file.path(), thread.identity.tid, seconds(before.lastTick),
                               seconds(after.firstTick)));
  }
}

double hookNsOf(const Recording &recording) {
  double calls = 0, readings = 0;
  for (const auto &[number, thread] : recording.threads)
    for (const ChunkEntry &chunk : thread.chunks) {
      calls += chunk.calls;
      readings += chunk.readings;
    }
  const format::HookCost &cost = recording.hookCost;
  const double ns = cost.callNs + cost.readingNs * std::min(readings / std::max(calls, 1.0), 2.0);
  return ns > 0 && ns < 1e9 ? ns : 0;
}

void addDrops(const Recording &recording, const Process &process, TraceData &trace) {
  for (const format::DropRecord &record : recording.drops) {
    const std::uint32_t reference = (*recording.ids)[record.function];
    const Function &function =
        trace.functions
            .functions()[reference < SiteReference
                             ? reference
                             : trace.functions.sites()[reference - SiteReference].function];
    const auto add = [&](std::uint64_t tick, bool isRestored) {
      if (tick != 0)
        trace.drops.push_back({&process, &function, recording.clock.ns(tick & format::TickMask),
                               record.afterCalls, isRestored});
    };
    for (const format::DropRecord::Period &period : record.periods) {
      add(period.fromTick, false);
      add(period.toTick, true);
    }
  }
}

void addProcess(const Recording &recording, TraceData &trace) {
  Process &process = trace.processes.emplace_back(recording.process);
  const Clock &clock = recording.clock;
  trace.hasSeveralHosts |= process.host != trace.processes.front().host;
  process.endNs = process.startNs + (process.isRunning ? ageOf(recording) : 0);
  for (const format::ClockSample &sample : recording.samples)
    process.endNs = std::max(process.endNs, clock.ns(sample.ticks));
  if (!clock.isCalibrated() && !recording.threads.empty() &&
      (process.usesCycleCounter || !recording.hasStart))
    trace.problems.add(process.path + ": its clock samples are missing, so its times are in "
                                      "clock ticks rather than nanoseconds");

  process.hookNs = hookNsOf(recording);
  addDrops(recording, process, trace);
  for (const auto &[number, record] : recording.threads) {
    const auto &name = record.identity.name;
    Thread thread{.process = &process,
                  .index = static_cast<std::uint32_t>(trace.threads.size()),
                  .tid = record.identity.tid,
                  .name = {std::begin(name), std::ranges::find(name, '\0')},
                  .startNs = clock.ns(record.chunks.front().firstTick),
                  .endNs = clock.ns(record.chunks.back().lastTick),
                  .ended = record.ended};
    thread.startNs = std::min(thread.startNs, thread.endNs);
    for (const ChunkEntry &chunk : record.chunks)
      thread.calls += chunk.calls;
    process.endNs = std::max(process.endNs, thread.endNs);
    trace.threads.push_back(std::move(thread));
    trace.chunks += record.chunks.size();
    trace.sources.push_back({&recording, &record});
    reportGaps(recording, record, trace.problems);
  }
}

void reportOverlaps(TraceData &trace) {
  std::map<std::tuple<std::uint64_t, std::uint32_t, std::uint64_t>, const Process *> firstFiles;
  for (const Process &process : trace.processes)
    if (const auto [first, isNew] =
            firstFiles.try_emplace({process.run, process.pid, process.startUnixNs}, &process);
        !isNew && process.pid != 0)
      trace.problems.add(fmt::format("{} and {} are of the same process, so calls that are in both "
                                     "count twice; give one of them",
                                     first->second->path, process.path));
}

} // namespace

Trace::Trace(const std::vector<std::string> &paths) : data_(std::make_unique<TraceData>()) {
  openFiles(paths, *data_);
  placeOnTimeLine(data_->recordings);
  // Threads point to their processes.
  data_->processes.reserve(data_->recordings.size());
  for (const auto &recording : data_->recordings)
    addProcess(*recording, *data_);
  std::ranges::sort(data_->drops, {}, [](const Drop &drop) {
    return std::tie(drop.timeNs, drop.function->index, drop.isRestored);
  });
  reportOverlaps(*data_);
}

Trace::Trace(Trace &&other) noexcept = default;
Trace &Trace::operator=(Trace &&other) noexcept = default;
Trace::~Trace() = default;

const std::vector<Process> &Trace::processes() const { return data_->processes; }
const std::vector<Thread> &Trace::threads() const { return data_->threads; }
const std::vector<Function> &Trace::functions() const { return data_->functions.functions(); }
const std::vector<std::string> &Trace::snapshotsLeftOut() const { return data_->snapshotsLeftOut; }
bool Trace::hasSeveralHosts() const { return data_->hasSeveralHosts; }
const std::vector<Drop> &Trace::drops() const { return data_->drops; }
const std::vector<std::string> &Trace::problems() const { return data_->problems.lines(); }

} // namespace weft::reader
