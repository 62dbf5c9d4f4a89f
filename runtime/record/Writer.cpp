#include "runtime/record/Writer.h"

#include "runtime/core/Binaries.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Files.h"
#include "runtime/record/Holes.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"

#include <cerrno>

namespace weft {
namespace {

constexpr std::size_t FirstBuffers = 2;
constexpr std::size_t MaxBuffersAtOnce = 32;
// Beyond one for each thread. When these are all full, traced threads wait.
constexpr std::size_t SpareBuffers = 32;
// A hook that has not resumed after its thread filled this many is given up on.
constexpr std::size_t MaxBuffersBehindHole = 256;
constexpr std::size_t MaxEndedRings = 16;
constexpr std::uint64_t ReapPeriodNs = 1'000'000'000;
constexpr std::uint64_t FirstClockPeriodNs = 5'000'000;

bool hasEnded(const ThreadLog *log) { return log->ended; }

bool isShortage(int failure) {
  return failure == ENOSPC || failure == EDQUOT || failure == EFBIG || failure == ENOMEM ||
         failure == EMFILE || failure == ENFILE;
}

} // namespace

bool Writer::start(Message &error) {
  const auto serve = [](void *writer) { static_cast<Writer *>(writer)->serve(); };
  return startHiddenService("weft-writer", serve, this, error);
}

void Writer::runJob(void (*job)(void *), void *argument) {
  const Lock lock(jobMutex_);
  jobArgument_ = argument;
  job_.store(job, std::memory_order_release);
  trace_.work.announce();
  for (std::uint32_t done; done = jobDone_.count(), job_.load(std::memory_order_acquire);)
    jobDone_.wait(done);
}

void Writer::serve() {
  for (;;) {
    const std::uint32_t announced = trace_.work.count();
    if (const auto job = job_.load(std::memory_order_acquire)) {
      job(jobArgument_);
      job_.store(nullptr, std::memory_order_release);
      jobDone_.announce();
      if (const int failure = completeSnapshot())
        unreportedFailure_ = failure;
    }
    std::uint64_t timeout = platform::Forever;
    if (trace_.state == Recording::State::On) {
      drainReadyLogs();
      addBuffersIfShort();
      doPeriodicWork();
      const std::uint64_t next = std::min(nextClockNs_, nextReapNs_);
      timeout = next - std::min(next, platform::monotonicNs());
    }
    trace_.work.wait(announced, timeout);
  }
}

void Writer::stopIf(int failure) {
  if (failure)
    trace_.stop(failure);
}

int Writer::createFile(TraceFile &file, std::uint32_t snapshot) {
  constexpr int MaxProgramNameBytes = 180;
  Message stem;
  stem.add("%.*s.%u", MaxProgramNameBytes, basename(programPath()), trace_.processId);
  if (snapshot)
    stem.add(".snapshot-%u", snapshot);
  return file.create(directory_, stem.text(), trace_.isRing());
}

int Writer::open(bool expectsCalls) {
  directory_ = platform::openDirectory(trace_.settings.directory);
  int failure = directory_ < 0 ? -directory_ : createFile(trace_.file, 0);
  if (failure && !isShortage(failure))
    return failure;
  trace_.state = Recording::State::On;
  failure = failure ? failure : trace_.file.mapHeader();
  failure = failure ? failure : blocks_.writeProcess(trace_.file, preamble_, 0);
  if (expectsCalls)
    failure = failure ? failure : addBuffers(FirstBuffers);
  stopIf(failure ? failure : blocks_.writeClock(trace_.file));
  nextClockNs_ = platform::monotonicNs() + FirstClockPeriodNs;
  nextReapNs_ = platform::monotonicNs() + ReapPeriodNs;
  return 0;
}

void Writer::noteNewNames() {
  if (trace_.state != Recording::State::Off && buffers_ != 0)
    stopIf(writeNewNames());
}

int Writer::writeNewNames() {
  const format::BlockBuilder &functions = preamble_.functions;
  const int failure = functions.failed()
                          ? ENOMEM
                          : trace_.file.append(functions.bytes().subspan(nameBytesWritten_));
  if (!failure)
    nameBytesWritten_ = functions.bytes().size();
  return failure;
}

void Writer::drainReadyLogs() {
  batch_.clear();
  {
    const Lock lock(trace_.mutex);
    std::swap(batch_, trace_.ready);
    trace_.fullSinceWake = 0;
    for (ThreadLog *log : batch_)
      log->queued = false;
  }
  waitingBuffers_ = 0;
  for (ThreadLog *log : batch_)
    if (const std::size_t waiting = drain(*log)) {
      waitingBuffers_ += waiting;
      const Lock lock(trace_.mutex);
      if (!std::exchange(log->queued, true))
        stopIf(trace_.ready.push(log) ? 0 : ENOMEM);
    }
}

// Writes the buffers that are full now. Returns how many must wait for an interrupted hook.
std::size_t Writer::drain(ThreadLog &log) {
  const Lock historyLock(log.historyMutex);
  Array<RawBuffer *> full;
  format::ChunkHeader header{};
  {
    const Lock lock(log.mutex);
    stopIf(full.append(log.full.span()) ? 0 : ENOMEM);
    header.thread = log.identity;
  }
  std::span<RawBuffer *> rest = full.span();
  while (!rest.empty() && trace_.state == Recording::State::On) {
    const bool givesUp = rest.size() >= MaxBuffersBehindHole && mayStillBeWritten(rest);
    std::span<const RawEvent> runs[BuffersPerChunk];
    std::size_t count = 0;
    for (; count < std::min(rest.size(), BuffersPerChunk); ++count) {
      if (!(givesUp && count == 0) && mayStillBeWritten(rest.subspan(count)))
        break;
      runs[count] = rest[count]->events;
    }
    if (count == 0)
      return rest.size();
    isBusy_ |= log.chunks > 0;
    header.sequence = log.chunks++;
    header.nextBuffer = rest[count - 1]->header.sequence + 1;
    if (const int failure = blocks_.writeChunk(trace_.file, log.history, {runs, count}, header)) {
      trace_.stop(failure);
      break;
    }
    {
      const Lock lock(log.mutex);
      log.full.dropFirst(count);
      if (givesUp)
        withheldBuffers_ += log.withheld.push(rest[0]);
    }
    for (RawBuffer *buffer : rest.first(count).subspan(givesUp))
      release(*buffer, RawBuffer::Capacity);
    rest = rest.subspan(count);
  }
  return 0;
}

void Writer::release(RawBuffer &buffer, std::size_t used) {
  wipe(buffer, used);
  {
    const Lock lock(trace_.mutex);
    stopIf(trace_.free.push(&buffer) ? 0 : ENOMEM);
  }
  // Whoever takes the last buffer asks for more, so thousands of waiters need not all wake.
  trace_.supply.announceToOne();
}

int Writer::addBuffers(std::size_t count) {
  if (const int failure = writeNewNames())
    return failure;
  std::span<RawBuffer> buffers;
  int failure = trace_.file.addBuffers(count, buffers);
  // The last of the disk is better spent on one buffer than on none.
  if (failure && count > 1)
    failure = trace_.file.addBuffers(1, buffers);
  buffers_ += buffers.size();
  // Clearing them here spares a busy thread the page faults.
  for (RawBuffer &buffer : buffers)
    release(buffer, isBusy_ ? RawBuffer::Capacity : 0);
  return failure;
}

void Writer::addBuffersIfShort() {
  std::size_t threads = 0;
  std::size_t newThreads = 0;
  {
    const Lock lock(trace_.mutex);
    if (!std::exchange(trace_.ranShort, false))
      return;
    threads = trace_.logs.size();
    newThreads = trace_.threadsSeen - threadsAtLastReap_;
  }
  // Asking after every thread is worth it only once many have started.
  if (newThreads > threads / 2)
    reapEndedThreads();
  std::size_t wanted = 0;
  bool isDry = false;
  {
    const Lock lock(trace_.mutex);
    isDry = trace_.free.empty();
    const std::size_t limit =
        trace_.logs.size() + SpareBuffers + waitingBuffers_ + withheldBuffers_;
    const std::size_t allowed = limit - std::min(limit, buffers_);
    if (trace_.isRing())
      wanted = isDry ? std::max(buffers_ / 4, FirstBuffers) : 0;
    else
      wanted = isBusy_ ? allowed : std::min(allowed, std::max(buffers_, FirstBuffers));
  }
  // With a buffer free or on its way, recording can go on in what the file has.
  if (const int failure = wanted ? addBuffers(std::min(wanted, MaxBuffersAtOnce)) : 0) {
    const Lock lock(trace_.mutex);
    if (trace_.free.empty() && (trace_.ready.empty() || waitingBuffers_ != 0))
      trace_.stop(failure);
    trace_.supply.announce();
  }
}

void Writer::reapEndedThreads() {
  Array<ThreadLog *> logs;
  {
    const Lock lock(trace_.mutex);
    logs.append(trace_.logs.span());
    threadsAtLastReap_ = trace_.threadsSeen;
  }
  for (ThreadLog *log : logs)
    log->ended = !platform::threadExists(log->identity.tid);
  {
    const Lock lock(trace_.mutex);
    trace_.logs.eraseIf(hasEnded);
    trace_.ready.eraseIf(hasEnded);
  }
  for (ThreadLog *log : logs) {
    if (!log->ended || trace_.state != Recording::State::On)
      continue;
    if (trace_.isRing()) {
      stopIf(endedRings_.push(log) ? 0 : ENOMEM);
      continue;
    }
    LogCopy copy;
    copy.takeFrom(*log);
    if (const int failure = blocks_.writeCopy(trace_.file, log->history, copy))
      trace_.stop(failure);
    else
      discardLog(*log);
  }
  const std::size_t excess = endedRings_.size() - std::min(endedRings_.size(), MaxEndedRings);
  for (ThreadLog *log : endedRings_.span().first(excess))
    discardLog(*log);
  endedRings_.dropFirst(excess);
}

void Writer::discardLog(ThreadLog &log) {
  if (log.current)
    release(*log.current, log.currentEvents().size());
  for (const Array<RawBuffer *> *buffers : {&log.full, &log.withheld})
    for (RawBuffer *buffer : *buffers)
      release(*buffer, RawBuffer::Capacity);
  withheldBuffers_ -= std::min(withheldBuffers_, log.withheld.size());
  log.~ThreadLog();
  const Lock lock(trace_.mutex);
  trace_.spareLogs.push(&log);
}

void Writer::doPeriodicWork() {
  const std::uint64_t now = platform::monotonicNs();
  if (now >= nextReapNs_) {
    reapEndedThreads();
    trace_.supply.announce();
    nextReapNs_ = now + ReapPeriodNs;
  }
  // At doubling intervals: a trace that is cut short still has a sample from its second half.
  if (now >= nextClockNs_) {
    blocks_.writeClock(trace_.file);
    nextClockNs_ = now + (now - preamble_.process.start.monotonicNs);
  }
}

Array<ThreadLog *> Writer::allLogs() {
  reapEndedThreads();
  Array<ThreadLog *> logs;
  logs.append(endedRings_.span());
  const Lock lock(trace_.mutex);
  logs.append(trace_.logs.span());
  return logs;
}

// After any failure the file stays as a crash would leave it, with the last events in its buffers.
void Writer::finish() {
  const Array<ThreadLog *> logs = allLogs();
  if (trace_.state != Recording::State::On || logs.failed())
    return;
  trace_.state = Recording::State::Off;
  trace_.supply.announce();
  for (ThreadLog *log : logs) {
    LogCopy copy;
    copy.takeFrom(*log);
    format::ThreadHistory fresh;
    const Lock lock(log->historyMutex);
    if (blocks_.writeCopy(trace_.file, trace_.isRing() ? fresh : log->history, copy) != 0)
      return;
  }
  if (blocks_.writeClock(trace_.file) == 0)
    trace_.file.finish();
}

int Writer::beginSnapshot(Message &name) {
  TraceFile file;
  if (const int failure = createFile(file, snapshots_.nextNumber()))
    return failure;
  snapshots_.begin(file, allLogs());
  name.addText(file.name());
  return 0;
}

int Writer::completeSnapshot() {
  return snapshots_.complete(blocks_, preamble_, trace_.settings.keptSnapshots);
}

} // namespace weft
