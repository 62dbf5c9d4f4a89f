#include "writer/Server.h"

#include "runtime/platform/Clock.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/platform/Sockets.h"
#include "runtime/platform/SystemCall.h"
#include "runtime/support/Allocator.h"
#include "writer/Service.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>

namespace weft::writer {
namespace {

using platform::systemCall;

constexpr int IdleTicksBeforeSleep = 20;
constexpr std::uint64_t LongestNapNs = 250'000'000;
// A script or a build may start another woven program, which belongs in the same folder.
constexpr std::uint64_t LingerNs = 10'000'000'000;

void openPage(Run &run) {
  run.pageFile = platform::intCall(SYS_memfd_create, "weft-run", MFD_ALLOW_SEALING);
  if (platform::truncateFile(run.pageFile, sizeof(RunPage)) != 0)
    return;
  systemCall(SYS_fcntl, run.pageFile, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
  run.page = static_cast<RunPage *>(platform::mapFile(run.pageFile, 0, sizeof(RunPage)));
}

// Has the kernel mark the page if this thread dies, so that no process waits for a dead writer.
void announceDeath(RunPage &page) {
  static robust_list entry;
  static robust_list_head head;
  page.owner = platform::threadId();
  entry.next = &head.list;
  head = {{&entry}, reinterpret_cast<char *>(&page.owner) - reinterpret_cast<char *>(&entry)};
  systemCall(SYS_set_robust_list, &head, sizeof head);
}

struct Visitor {
  Run &run;
  int socket;
  Word hasOwnDescriptors = 0;
  platform::RawThread thread;
};

// Each service has its own descriptor table, so the limit on descriptors does not limit processes.
int serveVisitor(void *pointer) {
  auto &visitor = *static_cast<Visitor *>(pointer);
  Run &run = visitor.run;
  systemCall(SYS_unshare, CLONE_FILES);
  visitor.hasOwnDescriptors = 1;
  platform::wakeOne(visitor.hasOwnDescriptors);
  platform::closeFile(run.listener);
  serveProcess(run, platform::Descriptor(visitor.socket));
  --run.services;
  run.page->askForTicks();
  return 0;
}

void reclaimEnded(Array<Visitor *> &visitors) {
  visitors.eraseIf([](Visitor *visitor) {
    const bool hasEnded = !visitor->thread.isRunning();
    if (hasEnded)
      destroy(visitor);
    return hasEnded;
  });
}

int acceptVisitors(void *pointer) {
  Run &run = *static_cast<Run *>(pointer);
  for (Array<Visitor *> visitors;;) {
    const platform::Descriptor socket = platform::acceptPeer(run.listener);
    if (socket.failure()) {
      platform::sleepNs(LongestNapNs);
      continue;
    }
    // The process finds the socket closed, and starts another writer.
    if (++run.services & Run::Closed)
      platform::sleepNs(platform::Forever / 2);
    reclaimEnded(visitors);
    auto *const visitor = create<Visitor>(run, socket.get());
    if (!visitor || !visitors.push(visitor) || visitor->thread.start(serveVisitor, visitor) != 0) {
      --run.services;
      continue;
    }
    while (!visitor->hasOwnDescriptors)
      platform::waitWhile(visitor->hasOwnDescriptors, 0);
  }
}

// After its parent's exec, the end of this process would send the new program a SIGCHLD.
bool isNeeded(const Run &run, std::uint64_t idleNs) {
  return run.services != 0 || platform::parentProcessId() == run.parent || run.isPageInUse() ||
         (idleNs < LingerNs && run.isRootAlive());
}

// An idle program should not be woken all the time, so ticks stop when nobody sees them.
[[noreturn]] void tickUntilUnneeded(Run &run) {
  RunPage &page = *run.page;
  std::uint64_t lastBusyNs = platform::monotonicNs();
  for (int idleTicks = IdleTicksBeforeSleep;;) {
    const std::uint64_t now = platform::monotonicNs();
    const bool isSeen = page.demand == RunPage::Seen;
    lastBusyNs = isSeen ? now : lastBusyNs;
    if (!isNeeded(run, now - lastBusyNs) && run.closeAt(0))
      exitWriter();

    idleTicks = isSeen ? 0 : std::min(idleTicks + 1, IdleTicksBeforeSleep);
    if (idleTicks < IdleTicksBeforeSleep) {
      page.demand = RunPage::Unseen;
      page.tick = platform::readTicks(run.settings.usesCycleCounter);
      ++page.ticksSoFar;
      platform::sleepNs(CoarseTickNs);
    } else if (page.demand.exchange(RunPage::Asleep) == RunPage::Seen) {
      page.demand = RunPage::Seen;
    } else {
      page.tick = ~std::uint64_t{0};
      platform::waitWhileShared(page.demand, RunPage::Asleep,
                                run.services != 0
                                    ? platform::Forever
                                    : std::min(now - lastBusyNs + CoarseTickNs, LongestNapNs));
    }
  }
}

} // namespace

void serve(const Settings &settings, int listener, std::uint32_t parent) {
  Run run{settings, parent, listener};
  openPage(run);
  if (!run.page)
    exitWriter();
  announceDeath(*run.page);
  if (settings.rootProcess != parent && (settings.isRing || settings.maxBytes))
    run.disk.adoptEarlierFiles();
  platform::RawThread acceptor;
  if (acceptor.start(acceptVisitors, &run) != 0)
    exitWriter();
  tickUntilUnneeded(run);
}

} // namespace weft::writer
