#include "runtime/record/Recorder.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Process.h"
#include "runtime/record/AdaptiveClock.h"
#include "runtime/record/OpenCalls.h"
#include "runtime/record/Refill.h"
#include "runtime/record/Writer.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/support/ThisThread.h"

#include <cstdlib>

namespace weft {

constinit std::atomic<Recording *> recording;

namespace recorder {
namespace {

// What a forked child needs, since its copy of the recording is wiped.
struct Bequest {
  bool isRecording = false;
  RecorderSettings settings;
  const TraceFile::Mapping *mappings = nullptr;
  Array<format::OpenCall> openCalls;
};

constinit Immortal<Bequest> bequest;
constinit Immortal<Preamble> preamble;
constinit Writer *writer;

// The recording, if its writer runs in this process. A vfork child shares our memory but must not
// end our trace, and a child that skipped the fork handlers has no writer.
Recording *ownRecording() {
  Recording *const trace = recording;
  return trace && writer && trace->processId == platform::processId() ? trace : nullptr;
}

void describeProcess(const RecorderSettings &settings) {
  const char *const run = platform::trustedVariable("WEFT_RUN");
  preamble->process.run = run ? std::strtoull(run, nullptr, 16) : platform::identifyRun("WEFT");
  preamble->process.clock =
      traceTiming.cycleCounter ? format::ClockKind::CycleCounter : format::ClockKind::Monotonic;
  Array<char> &texts = preamble->texts;
  texts.clear();
  platform::appendHostName(texts);
  for (const char *text : {programPath(), settings.options})
    texts.append({text, std::strlen(text) + 1});
  platform::appendArguments(texts);
}

bool open(const RecorderSettings &settings, bool expectsCalls, Message &error) {
  void *const memory = platform::mapPagesWipedOnFork(sizeof(Recording));
  if (!memory)
    return error.fail("cannot start a trace: out of memory");
  auto &trace = *new (memory) Recording;
  trace.settings = settings;
  trace.processId = preamble->process.pid = platform::processId();
  preamble->process.parentPid = platform::parentProcessId();
  preamble->process.start = sampleClock();
  preamble->process.startUnixNs = platform::unixNs();

  auto *const started = create<Writer>(trace, *preamble);
  if (Message reason;
      !started || !started->start(reason) || (settings.adaptive && !startTicker(reason))) {
    report(error.add("nothing is recorded, and the program runs on: %s",
                     started ? reason.text() : "out of memory"));
    error.clear();
    recording = &trace;
    return true;
  }
  int failure = 0;
  started->run([&] { failure = started->open(expectsCalls); });
  if (failure)
    return error.fail("cannot write a trace in %s: %s; choose another directory with dir=",
                      settings.directory, platform::errorText(failure));
  writer = started;
  recording = &trace;
  return true;
}

Message snapshotFailure(const Recording &trace, int failure) {
  return Message().add("cannot write a snapshot in %s: %s", trace.settings.directory,
                       platform::errorText(failure));
}

// For the snapshots that nobody waits for. Zero stands for any earlier failure.
void reportSnapshotFailureOnce(const Recording &trace, int failure) {
  static constinit std::atomic<bool> reported;
  failure = failure ? failure : writer->takeUnreportedFailure();
  if (failure && !reported.exchange(true))
    report(snapshotFailure(trace, failure));
}

} // namespace

bool start(const RecorderSettings &settings, Message &error) {
  const RuntimeScope scope;
  traceTiming.cycleCounter = platform::hasSteadyCycleCounter();
  traceTiming.adaptive = settings.adaptive;
  describeProcess(settings);
  if (!open(settings, /*expectsCalls=*/true, error))
    return false;
  const format::ClockSample &start = preamble->process.start;
  traceTiming.brief = ticksFor(BriefNs, start);
  traceTiming.min = ticksFor(settings.minNs, start);
  if (settings.slowNs)
    traceTiming.slow = ticksFor(settings.slowNs, start);
  return true;
}

Route shortcut() {
  const RecorderSettings &settings = recording.load()->settings;
  if (!traceTiming.cycleCounter || settings.minNs || (settings.slowNs && !settings.adaptive))
    return Route::Advice;
  return settings.adaptive ? Route::RecordAdaptive : Route::RecordExact;
}

void describe(const Binary &binary, std::span<const Site *const> sites) {
  if (!ownRecording() || sites.empty())
    return;
  writer->run([&] {
    format::BlockBuilder &functions = preamble->functions;
    functions.beginFunctions(binary.path, binary.isProgram);
    for (const Site *site : sites)
      if (!std::exchange(stateOf(*site).describedInTrace, true))
        functions.addFunction(binary.idOf(*site), site->facts());
    functions.endFunctions();
    writer->noteNewNames();
  });
}

bool snapshot(Message &result) {
  const RuntimeScope scope;
  Recording *const trace = ownRecording();
  if (!trace || trace->state == Recording::State::Off)
    return result.fail("there is no trace to take a snapshot of; turn tracing on first");
  result.add("%s/", trace->settings.directory);
  if (!trace->isRing()) {
    result.addText(trace->file.name());
    return true;
  }
  int failure = 0;
  writer->run([&] {
    failure = writer->beginSnapshot(result);
    failure = failure ? failure : writer->completeSnapshot();
  });
  if (failure)
    result = snapshotFailure(*trace, failure);
  return failure == 0;
}

void snapshotForSlowCall() {
  const RuntimeScope scope;
  const Recording *const trace = ownRecording();
  if (!trace || trace->state != Recording::State::On)
    return;
  int failure = 0;
  writer->run([&] {
    Message name;
    failure = writer->beginSnapshot(name);
  });
  reportSnapshotFailureOnce(*trace, failure);
}

void describeStatus(Message &status) {
  Recording *const trace = ownRecording();
  if (!trace) {
    status.add("no trace file");
    return;
  }
  status.add("%s/%s", trace->settings.directory, trace->file.name());
  if (trace->state == Recording::State::Stopped)
    status.add(", stopped: %s",
               platform::errorText(static_cast<int>(trace->file.header().lossErrno)));
}

void finish() {
  const Recording *const trace = ownRecording();
  if (!trace)
    return;
  writer->run([] { writer->finish(); });
  reportSnapshotFailureOnce(*trace, 0);
}

void renameThread(std::uint32_t thread, const char *name) {
  Recording *const trace = ownRecording();
  if (!trace)
    return;
  const RuntimeScope scope;
  const Lock lock(trace->mutex);
  // Threads are mostly named as they start, and an id that was reused belongs to the latest.
  for (std::size_t index = trace->logs.size(); index-- > 0;) {
    ThreadLog &log = *trace->logs[index];
    if (log.identity.tid != thread)
      continue;
    const Lock logLock(log.mutex);
    std::strncpy(log.identity.name, name, sizeof log.identity.name - 1);
    if (log.current)
      std::ranges::copy(log.identity.name, log.current->header.thread.name);
    return;
  }
}

void discard() {
  if (Recording *const trace = ownRecording())
    writer->run([&] { trace->file.remove(); });
}

void beforeFork() {
  Recording *const trace = ownRecording();
  *bequest = {};
  if (!trace)
    return;
  bequest->isRecording = trace->state != Recording::State::Off;
  bequest->settings = trace->settings;
  bequest->mappings = trace->file.mappings();
  if (thisThread.ownLog)
    bequest->openCalls = openCallsOf(*thisThread.ownLog, trace->isRing());
}

void afterForkInChild() {
  // The fork may have been in a signal handler, and the hook that it interrupted will go on.
  for (const TraceFile::Mapping *mapping = bequest->mappings; mapping; mapping = mapping->earlier)
    platform::detachFromFile(mapping->memory, mapping->bytes);
  // Not every emulator wipes these.
  if (ThreadLog *const log = std::exchange(thisThread.ownLog, nullptr))
    log->cursor.store({});
  if (Recording *const inherited = recording)
    inherited->state = Recording::State::Off;
  writer = nullptr;
  if (!bequest->isRecording)
    return;
  // Most children only call exec.
  if (Message error; !open(bequest->settings, /*expectsCalls=*/false, error))
    return report(error);
  if (writer)
    openInheritedLog(std::move(bequest->openCalls));
}

} // namespace recorder
} // namespace weft
