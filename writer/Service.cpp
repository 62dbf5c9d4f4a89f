// The calling thread waits for the process to end. Workers do everything else: one at first, and
// more, up to one a core, while several of the process's threads have full buffers.
#include "writer/Service.h"

#include "runtime/platform/Clock.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/platform/Sockets.h"
#include "runtime/support/Allocator.h"
#include "writer/Locks.h"
#include "writer/ProcessEnd.h"
#include "writer/Snapshots.h"
#include "writer/ThreadQueues.h"

namespace weft::writer {
namespace {

using format::Ending;
using platform::Descriptor;

constexpr std::uint64_t FirstClockPeriodNs = 5'000'000;
constexpr std::size_t MaxProgramNameBytes = 180;
constexpr std::size_t MaxNameBytes = 1 << 30;

// The program's path is the second text. Its last part is all that a process may choose of a path.
Path stemFor(const char *directory, const Preamble &preamble) {
  const char *const end = preamble.texts.end();
  const char *const path =
      std::min(std::find<const char *>(preamble.texts.begin(), end, '\0') + 1, end);
  const char *const pathEnd = std::find(path, end, '\0');
  const char *name = pathEnd;
  while (name != path && name[-1] != '/')
    --name;
  return Path(directory, '/',
              std::string_view(name, std::min<std::size_t>(pathEnd - name, MaxProgramNameBytes)),
              '.', preamble.process.pid);
}

// How many of the bytes make whole Functions blocks.
std::size_t wholeNameBlocks(std::span<const std::uint8_t> bytes) {
  std::size_t size = 0;
  for (format::BlockHeader header; bytes.size() - size >= sizeof header;
       size += sizeof header + header.size) {
    std::memcpy(&header, &bytes[size], sizeof header);
    if (header.type != format::BlockType::Functions ||
        header.size > bytes.size() - size - sizeof header)
      break;
  }
  return size;
}

class Service {
public:
  explicit Service(Run &run) : run_(run) {}
  Service(const Service &) = delete;
  Service &operator=(const Service &) = delete;

  bool greet(Descriptor socket);
  void serveUntilEnd();

private:
  bool sendRunPage(int socket) const;
  int open();
  int addWorker();
  void work();
  void answer(ChunkWriter &chunks);
  void reply(int result);
  int addNames();
  int writeNewNames();
  void leave();
  std::uint64_t sampleClockIfDue();
  int finish(const format::ProcessEnd &end, const format::ClockSample &when, ChunkWriter &chunks);
  format::ClockSample sampleClock() const {
    return platform::sampleClock(run_.settings.usesCycleCounter);
  }

  Run &run_;
  Preamble preamble_;
  TraceFile trace_{run_.disk};
  BufferFile buffers_{run_.disk};
  ProcessWatch process_;

  // Guards the rest.
  Mutex mutex_;
  ThreadQueues queues_{buffers_, trace_};
  RingArchive archive_{buffers_, run_.settings.archivedBuffers};
  Snapshots snapshots_{run_.settings, run_.disk, preamble_, buffers_, archive_};
  Array<platform::RawThread *> workers_;
  std::size_t mostWorkers_ = platform::countCores();
  std::size_t busyWorkers_ = 0;
  Array<std::uint8_t> partialNames_;
  std::size_t nameBytesWritten_ = 0;
  std::uint32_t request_ = 0; // the latest
  std::uint64_t startNs_ = platform::monotonicNs();
  std::uint64_t nextClockNs_ = startNs_ + FirstClockPeriodNs;
  int snapshotFailure_ = 0;
  bool isFinished_ = false;
  bool processIsGone_ = false;
};

bool Service::sendRunPage(int socket) const {
  // This thread's copy of the descriptor is only for where there is no /proc.
  const Descriptor shared(run_.pageFile), own = run_.reopenPage();
  lockFile(own.get(), LOCK_SH);
  return platform::sendDescriptor(socket, own.failure() ? shared.get() : own.get()) == 0;
}

bool Service::greet(Descriptor socket) {
  const platform::Peer peer = platform::peerOf(socket.get());
  Hello hello{};
  if (platform::receiveAll(socket.get(), &hello, sizeof hello) != 0 ||
      (!peer.isOwnUserOrRoot && hello.secret != run_.settings.secret) ||
      hello.textBytes > format::MaxBlockBytes / 2 || !preamble_.texts.resize(hello.textBytes) ||
      platform::receiveAll(socket.get(), preamble_.texts.data(), hello.textBytes) != 0 ||
      !sendRunPage(socket.get()))
    return false;
  preamble_.process = hello.process;
  preamble_.hookCost = hello.hookCost;
  preamble_.stem = stemFor(run_.settings.directory, preamble_);

  Welcome welcome{.secret = run_.settings.secret, .failure = open()};
  Descriptor file = welcome.failure ? Descriptor() : buffers_.openForProcess();
  welcome.failure = welcome.failure ? welcome.failure : file.failure();
  welcome.failure = welcome.failure ? welcome.failure : addWorker();
  if (welcome.failure) {
    welcome.isOldNews = run_.hasRefused.exchange(true);
    // A run that is out of room must not leave a file for each further process.
    if (welcome.isOldNews || trace_.asKept().bytes == 0)
      run_.disk.remove(trace_.asKept());
    else
      trace_.finish(0, welcome.failure);
    buffers_.remove();
  }
  const Path path = welcome.failure ? Path(run_.settings.directory) : trace_.path();
  std::ranges::copy(path.bytes(), welcome.path);
  // Before the process can go on to end. Few descriptors may be allowed, so it is tried again.
  // Valgrind would complain of the system call.
  const bool isWatched = run_.settings.isEmulated || process_.watch(peer.process);
  if (platform::sendAll(socket.get(), format::bytesOf(welcome)) == 0 && !welcome.failure)
    platform::sendDescriptor(socket.get(), file.get());
  platform::closeFile(file.release());
  if (!isWatched)
    process_.watch(peer.process);
  return !welcome.failure;
}

int Service::open() {
  if (const int failure = Descriptor(platform::openDirectory(run_.settings.directory)).failure())
    return failure;
  if (const int failure = trace_.create(preamble_.stem, run_.settings.isRing))
    return failure;
  buffers_.chooseName(run_.settings, trace_);
  format::BlockBuilder blocks;
  preamble_.addProcessBlock(blocks, 0);
  blocks.addClock(sampleClock());
  blocks.addBufferFile(buffers_.token(), buffers_.name());
  const int failure = blocks.failed() ? ENOMEM : trace_.appendLasting(blocks.bytes());
  return failure ? failure : buffers_.create(trace_);
}

int Service::addWorker() {
  const auto run = [](void *service) {
    static_cast<Service *>(service)->work();
    return 0;
  };
  auto *const worker = workers_.reserveMore(1) ? create<platform::RawThread>() : nullptr;
  if (!worker)
    return ENOMEM;
  workers_.push(worker);
  return -worker->start(run, this);
}

void Service::work() {
  Channel &channel = buffers_.channel();
  ChunkWriter chunks;
  std::uint64_t countedUs = platform::threadCpuNs() / 1000;
  const auto newUs = [&] {
    const std::uint64_t before = std::exchange(countedUs, platform::threadCpuNs() / 1000);
    return static_cast<std::uint32_t>(countedUs - before);
  };
  for (ThreadQueues::Queue *claimed = nullptr;;) {
    const std::uint32_t rung = channel.doorbell;
    std::uint64_t timeout = platform::Forever;
    {
      const Lock lock(mutex_);
      if (claimed) {
        queues_.unclaim(*std::exchange(claimed, nullptr));
        --busyWorkers_;
      }
      if (processIsGone_)
        return;
      channel.workUs += newUs();
      if (channel.asked != request_) {
        answer(chunks);
        newUs();
      }
      if (!isFinished_ && channel.lossReason() == 0) {
        buffers_.growToWanted();
        if (run_.settings.archivedBuffers != 0)
          archive_.catchUp(chunks);
        queues_.collect();
        claimed = queues_.claim();
        busyWorkers_ += claimed != nullptr;
        timeout = sampleClockIfDue();
      }
      if (claimed && queues_.hasWork()) {
        if (busyWorkers_ < workers_.size())
          channel.ring();
        else if (workers_.size() < mostWorkers_)
          addWorker();
      }
    }
    if (claimed)
      queues_.drain(*claimed, chunks);
    else
      platform::waitWhileShared(channel.doorbell, rung, timeout);
  }
}

// At doubling intervals: a trace that is cut short still has a sample from its second half. Returns
// the time until the next.
std::uint64_t Service::sampleClockIfDue() {
  const std::uint64_t now = platform::monotonicNs();
  if (now >= nextClockNs_) {
    format::BlockBuilder blocks;
    blocks.addClock(sampleClock());
    if (!blocks.failed())
      trace_.append(blocks.bytes());
    nextClockNs_ = now + (now - startNs_);
  }
  return nextClockNs_ - now;
}

void Service::reply(int result) {
  Channel &channel = buffers_.channel();
  channel.result = result;
  channel.answered = request_;
  platform::wakeShared(channel.answered, platform::Everyone);
}

void Service::answer(ChunkWriter &chunks) {
  Channel &channel = buffers_.channel();
  request_ = channel.asked;
  const Command command = channel.command;
  if (command == Command::Leave)
    return leave();
  if (isFinished_)
    return reply(0);
  switch (command) {
  case Command::AddNames:
    return reply(addNames());
  case Command::ListOpenCalls: {
    Array<format::RawSlot> calls;
    queues_.collect();
    queues_.listOpenCalls(channel.argument, calls);
    channel.holdData(
        {reinterpret_cast<const std::uint8_t *>(calls.data()), calls.span().size_bytes()});
    return reply(0);
  }
  case Command::TakeSnapshot:
    if (const int failure = snapshots_.take(chunks, [&](int result, const Path &path) {
          channel.holdData(path.bytes());
          reply(result);
        }))
      snapshotFailure_ = failure;
    return;
  case Command::AwaitSnapshot:
    return reply(std::exchange(snapshotFailure_, 0));
  case Command::Check:
    return reply(trace_.check() ? trace_.check() : channel.lossReason());
  case Command::Finish:
    return reply(finish({Ending::Exit}, sampleClock(), chunks));
  case Command::Discard:
    isFinished_ = true;
    run_.disk.remove(trace_.asKept());
    buffers_.remove();
    return reply(0);
  default:
    return reply(EINVAL);
  }
}

int Service::addNames() {
  Channel &channel = buffers_.channel();
  partialNames_.append(channel.heldData());
  const auto whole = partialNames_.span().first(wholeNameBlocks(partialNames_.span()));
  preamble_.names.append(whole);
  partialNames_.dropFirst(whole.size());
  const bool fits = !partialNames_.failed() && !preamble_.names.failed() &&
                    partialNames_.size() + preamble_.names.size() <= MaxNameBytes;
  const int failure = fits ? writeNewNames() : ENOMEM;
  // A ring goes on without its trace, for the sake of its snapshots.
  if (failure && !(run_.settings.isRing && failure == format::TraceWasDeleted))
    channel.stop(failure);
  if (!fits)
    partialNames_.clear();
  return failure;
}

int Service::writeNewNames() {
  const int failure = trace_.appendLasting(preamble_.names.span().subspan(nameBytesWritten_));
  nameBytesWritten_ = failure ? nameBytesWritten_ : preamble_.names.size();
  return failure;
}

void Service::leave() {
  // Other processes that have ended are moments from being finished.
  constexpr int Naps = 200;
  const auto isLast = [&] {
    return isFinished_ && !run_.isPageInUse() &&
           (run_.settings.rootProcess == run_.parent || !run_.isRootAlive());
  };
  for (int nap = 0; nap < Naps && isLast(); ++nap) {
    if (run_.closeAt(1)) {
      reply(0);
      exitWriter();
    }
    platform::sleepNs(nap * 20'000ULL);
  }
  reply(EBUSY);
}

// After a failure the files stay as they are, and a reader finds the last events in the buffers.
int Service::finish(const format::ProcessEnd &end, const format::ClockSample &when,
                    ChunkWriter &chunks) {
  isFinished_ = true;
  Channel &channel = buffers_.channel();
  format::BlockBuilder blocks;
  blocks.addClock(when);
  buffers_.addDrops(blocks);
  blocks.addEnd(end);
  trace_.beginFinishing();
  int failure = writeNewNames();
  failure = failure                ? failure
            : run_.settings.isRing ? archive_.writeRings(trace_, buffers_.buffers(), chunks)
                                   : queues_.writeRest(chunks);
  failure = failure ? failure : blocks.failed() ? ENOMEM : trace_.append(blocks.bytes());
  // Recording may have stopped so late that the buffers held all the rest.
  const std::uint64_t lost = channel.header.lostEvents;
  failure = failure ? failure : trace_.finish(lost, lost != 0 ? channel.lossReason() : 0);
  if (!failure || failure == format::TraceWasDeleted)
    buffers_.remove();
  if (!failure)
    run_.disk.keep(trace_.asKept(), end.ending == Ending::Signal ? Disk::Crashed : Disk::Ended);
  snapshots_.handToDisk();
  lockFile(trace_.descriptor(), LOCK_UN);
  return failure;
}

void Service::serveUntilEnd() {
  if (!buffers_.awaitUnmapped())
    process_.awaitExit();
  Channel &channel = buffers_.channel();
  {
    const Lock lock(mutex_);
    processIsGone_ = true;
  }
  for (platform::RawThread *worker : workers_) {
    ++channel.doorbell;
    platform::wakeShared(channel.doorbell, platform::Everyone);
    worker->join();
    destroy(worker);
  }
  if (isFinished_)
    return;
  const Ending announced = std::atomic_ref(channel.header.ending).load();
  const format::ClockSample ended = sampleClock();
  ChunkWriter chunks;
  finish(announced >= Ending::Exit && announced <= Ending::Exec ? format::ProcessEnd{announced}
                                                                : process_.askKernel(),
         ended, chunks);
}

} // namespace

void serveProcess(Run &run, Descriptor socket) {
  Service service(run);
  if (service.greet(std::move(socket)))
    service.serveUntilEnd();
}

} // namespace weft::writer
