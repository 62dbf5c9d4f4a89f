#include "runtime/record/Recorder.h"

#include "runtime/platform/Process.h"
#include "runtime/record/AdaptiveClock.h"
#include "runtime/record/HookCost.h"
#include "runtime/record/OpenCalls.h"
#include "runtime/record/Recording.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Report.h"
#include "runtime/support/Run.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/support/ThisThread.h"

namespace weft::recorder {
namespace {

using writer::Command;
using State = Recording::State;
using Request = WriterLink::Request;

// The calls that are open on a thread that is forking.
WEFT_THREAD_LOCAL Array<RawSlot> *bequest;

// A vfork child shares our memory, but must not end or steer our trace.
Recording *ownRecording() {
  Recording *const trace = recording;
  return trace && trace->process.pid == platform::processId() ? trace : nullptr;
}

Recording *openRecording() {
  Recording *const trace = ownRecording();
  return trace && trace->state == State::On ? trace : nullptr;
}

Recording *newRecording(const RecorderSettings &settings, std::uint64_t writerKey) {
  return create<Recording>(settings, writerKey,
                           format::ProcessHeader{.run = thisRun().id,
                                                 .start = sampleClock(),
                                                 .startUnixNs = platform::unixNs(),
                                                 .pid = platform::processId(),
                                                 .parentPid = platform::parentProcessId(),
                                                 .clock = traceTiming.cycleCounter
                                                              ? format::ClockKind::CycleCounter
                                                              : format::ClockKind::Monotonic});
}

std::span<const char> keepProcessTexts(const RecorderSettings &settings) {
  Array<char> texts;
  platform::appendHostName(texts);
  for (const char *text : {programPath(), settings.options})
    texts.append({text, std::strlen(text) + 1});
  if (settings.recordsArguments)
    platform::appendArguments(texts);
  const char *const kept = texts.failed() ? nullptr : keepText({texts.data(), texts.size()});
  return {kept, kept ? texts.size() : 0};
}

std::uint64_t writerKeyFor(const RecorderSettings &settings) {
  std::uint64_t key = thisRun().id;
  for (const char *text : {settings.options, settings.hasOwnDirectory ? settings.directory : ""})
    key = key * 0x9e3779b97f4a7c15 +
          format::checksum({reinterpret_cast<const std::uint8_t *>(text), std::strlen(text)});
  return key;
}

// With these the user has made no mistake, so the program runs.
bool isShortage(int failure) {
  return std::ranges::count(std::array{ENOSPC, EDQUOT, EFBIG, ENOMEM, EMFILE, ENFILE, EAGAIN},
                            failure) != 0 ||
         format::lossText(failure);
}

void beforeFork() {
  const RuntimeScope scope;
  if (Recording *const trace = ownRecording();
      trace && thisThread.ownLog && (bequest = create<Array<RawSlot>>()))
    *bequest = openCallsOf(*thisThread.ownLog, *trace);
}

void afterForkInParent() { destroy(std::exchange(bequest, nullptr)); }

void restartInChild() {
  Recording *const parents = recording;
  if (!parents)
    return;
  // The fork may have been in a signal handler, and the hook that it interrupted will go on.
  parents->link.detach();
  // Not every emulator wipes it.
  if (ThreadLog *const log = std::exchange(thisThread.ownLog, nullptr)) {
    log->cursor.store({});
    log->seal = 0;
    log->coarseTick = &noWriter.tick;
    log->runPage = &noWriter;
  }
  // A child has a trace even where its parent could not open one, or has finished its own.
  Recording *const trace = recording = newRecording(parents->settings, parents->writerKey);
  if (trace && bequest && !bequest->empty() && (thisThread.ownLog = trace->logs.open()))
    thisThread.ownLog->inherited = std::move(*bequest);
  afterForkInParent();
}

Message snapshotFailure(const Recording &trace, int failure) {
  return Message().add("cannot write a snapshot in %s: %s", trace.settings.directory,
                       failureText(failure));
}

// For the snapshots that nobody waits for.
void reportSnapshotFailureOnce(const Recording &trace, int failure) {
  static constinit std::atomic<bool> reported;
  if (failure && !reported.exchange(true))
    report(snapshotFailure(trace, failure));
}

int takeSnapshot(Recording &trace, Wait wait, Message &path) {
  // The rings are held still only once the writer is free to copy them.
  Request request(trace.link);
  reportSnapshotFailureOnce(trace, std::max(request.make(Command::AwaitSnapshot), 0));
  if (const int failure =
          trace.logs.whileStill([&] { return request.make(Command::TakeSnapshot); }))
    return failure;
  path.addText(
      {reinterpret_cast<const char *>(request.answer().data()), request.answer().size() - 1});
  return wait == Wait::UntilWritten ? request.make(Command::AwaitSnapshot) : 0;
}

} // namespace

void prepareForForks() {
  afterEveryFork(restartInChild);
  platform::onFork(beforeFork, afterForkInParent, nullptr);
}

bool start(const RecorderSettings &given, Message &error) {
  const RuntimeScope scope;
  traceTiming.cycleCounter = platform::hasSteadyCycleCounter();
  traceTiming.adaptive = given.adaptive;
  traceTiming.hookCost = measureHookCost();
  RecorderSettings settings = given;
  settings.texts = keepProcessTexts(settings);
  Recording *const trace = newRecording(settings, writerKeyFor(settings));
  if (!trace)
    return error.fail("cannot start a trace: out of memory");
  // Published first, so that a child that another thread forks meanwhile lets go of its buffers.
  const Lock lock(trace->openingMutex);
  recording = trace;
  if (const int failure = trace->open()) {
    if (trace->link.welcome().failure && !isShortage(failure)) {
      recording = nullptr;
      return error.fail("cannot write a trace in %s: %s; choose another directory with dir=",
                        trace->link.welcome().path, failureText(failure));
    }
    trace->reportFailureToOpen(failure);
  }
  measureTickRate(trace->process.start);
  traceTiming.brief = ticksFor(BriefNs);
  traceTiming.min = ticksFor(settings.minNs);
  if (settings.slowNs)
    traceTiming.slow = ticksFor(settings.slowNs);
  return true;
}

Route shortcut() {
  const RecorderSettings &settings = recording.load()->settings;
  if (!traceTiming.cycleCounter || settings.minNs)
    return Route::Advice;
  return settings.adaptive ? Route::RecordAdaptive : Route::RecordExact;
}

void describe(const Binary &binary, std::span<const Site *const> sites) {
  const bool isAdded = addTraceNames(binary, sites);
  Recording *const trace = recording;
  if (!trace)
    return;
  const Lock lock(trace->openingMutex);
  if (trace->state != State::On)
    return;
  if (!isAdded)
    trace->link.channel()->stop(ENOMEM);
  trace->names.sendNew(trace->link);
}

bool snapshot(Wait wait, Message &result) {
  const RuntimeScope scope;
  Recording *const trace = ownRecording();
  if (!trace || !trace->openIfUnopened())
    return result.fail("there is no trace to take a snapshot of; turn tracing on first");
  if (!trace->isRing()) {
    result.addText(trace->link.welcome().path);
    return Request(trace->link).make(Command::Check) != format::TraceWasDeleted ||
           result.fail(" has been deleted, so nothing more is recorded");
  }
  const int failure = takeSnapshot(*trace, wait, result);
  if (failure)
    result = snapshotFailure(*trace, failure);
  return failure == 0;
}

void snapshotForSlowCall() {
  const RuntimeScope scope;
  Message path;
  if (Recording *const trace = openRecording())
    reportSnapshotFailureOnce(*trace, takeSnapshot(*trace, Wait::UntilCopied, path));
}

void describeStatus(Message &status) {
  const RuntimeScope scope;
  Recording *const trace = ownRecording();
  if (!trace || !trace->openIfUnopened()) {
    status.add("no trace file");
    return;
  }
  status.addText(trace->link.welcome().path);
  if (const int failure = Request(trace->link).make(Command::Check))
    status.add(", stopped: %s", failureText(failure));
}

void announceEnding(platform::Ending ending) {
  constexpr format::Ending Endings[] = {format::Ending::Unknown, format::Ending::QuickExit,
                                        format::Ending::Exec};
  if (const Recording *const trace = openRecording())
    trace->link.channel()->announce(Endings[static_cast<int>(ending)]);
}

void renameThread(std::uint32_t thread, const char *name) {
  if (!recording)
    return;
  const RuntimeScope scope;
  if (Recording *const trace = ownRecording())
    trace->logs.rename(thread, name);
}

void finish() {
  Recording *const trace = ownRecording();
  if (!trace)
    return;
  const Lock lock(trace->openingMutex);
  if (trace->state.exchange(State::Off) != State::On)
    return;
  trace->link.channel()->announce(format::Ending::Exit);
  if (trace->names.isBehind())
    trace->names.sendNew(trace->link);
  {
    Request request(trace->link);
    if (trace->isRing())
      reportSnapshotFailureOnce(*trace, std::max(request.make(Command::AwaitSnapshot), 0));
    const int failure = trace->logs.whileStill([&] { return request.make(Command::Finish); });
    if (failure && !trace->hasToldOfLoss.exchange(true))
      report(
          Message().add("cannot finish %s: %s", trace->link.welcome().path, failureText(failure)));
  }
  trace->link.leave();
}

void discard() {
  if (Recording *const trace = openRecording()) {
    Request(trace->link).make(Command::Discard);
    trace->link.leave();
  }
}

} // namespace weft::recorder
