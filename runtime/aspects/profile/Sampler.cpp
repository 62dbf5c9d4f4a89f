#include "runtime/aspects/profile/Sampler.h"

#include "common/abi/Control.h"
#include "runtime/aspects/profile/DirectCounting.h"
#include "runtime/aspects/profile/SampledThreads.h"
#include "runtime/core/Binaries.h"
#include "runtime/platform/Imports.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/platform/Signals.h"
#include "runtime/platform/StackWalk.h"
#include "runtime/platform/WatchedCalls.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/support/ThisThread.h"

#include <pthread.h>

namespace weft {
namespace {

constexpr std::size_t MaxListeners = 16;
constexpr unsigned SamplesPerThreadSearch = 32;

// What one handler needs, which is too much for the stack of the thread that it interrupts.
struct Workspace {
  platform::StackWalk walk;
  std::uintptr_t addresses[MaxSampleDepth];
  const Site *sites[MaxSampleDepth];
  SampleListener listeners[MaxListeners];
  Workspace *nextFree;
};

struct Sampler {
  Mutex mutex;
  SampleListener listeners[MaxListeners] = {}; // a free one has no `take`
  SampledThreads threads;
  Workspace *freeWorkspaces = nullptr;
  std::size_t depth = 0;
  unsigned samples = 0;
  bool hasEverStarted = false;
};
constinit Immortal<Sampler> sampler;

// pass/weave/MachineGate.h puts the link at most this far before the function. The link of the
// function before it is further away.
constexpr std::uintptr_t FurthestLink = platform::CallPushBytes != 0 ? 24 : 36;

const Site *siteAt(std::uintptr_t address) {
  const auto *const site = reinterpret_cast<const Site *>(address);
  const Binary *const binary = site && address % alignof(Site) == 0 ? findBinary(*site) : nullptr;
  const auto first = reinterpret_cast<std::uintptr_t>(binary ? binary->sites.data() : nullptr);
  return binary && (address - first) % sizeof(Site) == 0 ? site : nullptr;
}

const Site *siteLinkedBefore(std::uintptr_t address, std::uintptr_t furthest) {
  const dl_phdr_info binary = platform::binaryAt(reinterpret_cast<void *>(address));
  for (const auto &segment : platform::segmentsOf(binary)) {
    const std::uintptr_t offset = address - binary.dlpi_addr - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_R) || offset >= segment.p_memsz)
      continue;
    for (std::uintptr_t back = sizeof(Relative); back <= std::min(furthest, offset); ++back) {
      std::int32_t distance;
      std::memcpy(&distance, reinterpret_cast<void *>(address - back), sizeof distance);
      if (const Site *const site = siteAt(address - back + distance))
        return site;
    }
  }
  return nullptr;
}

const Site *siteOfFunction(std::uintptr_t start) {
  return start != 0 ? siteLinkedBefore(start, FurthestLink) : nullptr;
}

Sample walkStack(Workspace &space, const void *context, std::size_t maxDepth) {
  // The few functions of a recursion are looked up once.
  std::array<std::pair<std::uintptr_t, const Site *>, 16> known{};
  platform::StackWalk &walk = space.walk;
  walk.begin(context);
  Sample sample{{.addresses = space.addresses}, space.sites};
  sample.isInStub =
      walk.functionStart() == 0 &&
      (isInDirectCounter(walk.address()) || siteLinkedBefore(walk.address(), FurthestLink - 4));
  do {
    auto &[start, site] = known[walk.functionStart() / 16 % known.size()];
    if (start != walk.functionStart())
      site = siteOfFunction(start = walk.functionStart());
    space.addresses[sample.depth] = walk.address();
    space.sites[sample.depth] = site;
  } while (++sample.depth < maxDepth && walk.next());
  sample.is_whole = walk.reachedEnd();
  return sample;
}

void searchForThreads() {
  platform::runOnWorkStack(
      [](void * /*unused*/) {
        sampler->threads.addMissedThreads();
        return 0;
      },
      nullptr);
}

// A RuntimeScope calls ThreadSanitizer, which must not be entered twice.
bool mayBeInRaceChecker(const void *context) {
  return platform::racesAreChecked() &&
         !siteOfFunction(
             platform::rulesAt(platform::registersOf(context).instruction).functionStart);
}

// Threads walk their stacks at the same time, between two holds of the lock.
void onTimer(const void *context) {
  if (!thisThread.isIntact() || mayBeInRaceChecker(context))
    return;
  const RuntimeScope scope;
  sampler->mutex.lock();
  const std::uint64_t cpuNs = sampler->threads.takeElapsed();
  const std::size_t depth = sampler->depth;
  Workspace *space = cpuNs != 0 ? sampler->freeWorkspaces : nullptr;
  if (space)
    sampler->freeWorkspaces = space->nextFree;
  sampler->mutex.unlock();
  if (cpuNs == 0 || (!space && !(space = create<Workspace>())))
    return;

  Sample sample = walkStack(*space, context, depth);
  sample.cpu_ns = cpuNs;
  {
    const Lock lock(sampler->mutex);
    std::ranges::copy(sampler->listeners, space->listeners);
    for (const SampleListener &listener : space->listeners)
      if (listener.take)
        listener.take(&sample, listener.data);
    if (++sampler->samples % SamplesPerThreadSearch == 0)
      searchForThreads();
  }
  for (const SampleListener &listener : space->listeners)
    if (listener.take && listener.afterwards)
      listener.afterwards(listener.data);
  const Lock lock(sampler->mutex);
  space->nextFree = std::exchange(sampler->freeWorkspaces, space);
}

struct ThreadStart {
  void *(*run)(void *);
  void *argument;
};

[[gnu::noinline]] ThreadStart registerNewThread(ThreadStart *given) {
  const RuntimeScope scope;
  const ThreadStart start = *given;
  destroy(given);
  const Lock lock(sampler->mutex);
  sampler->threads.addThisThread(/*isNew=*/true);
  return start;
}

// It ends in a tail call, so backtraces do not show it.
void *startThread(void *given) {
  const ThreadStart start = registerNewThread(static_cast<ThreadStart *>(given));
  return start.run(start.argument);
}

int createThread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                 void *argument) {
  const auto start = platform::original<pthread_create>;
  ThreadStart *const given = create<ThreadStart>(run, argument);
  const int failure = given ? start(thread, attributes, startThread, given)
                            : start(thread, attributes, run, argument);
  if (failure)
    destroy(given);
  return failure;
}

void watchNewThreads() {
  const Lock lock(registryMutex());
  // That covers pthread_cancel, which takes the signal back.
  platform::watchLibraryCalls();
  const auto redirection = platform::redirection<pthread_create>("pthread_create", createThread);
  platform::forEachBinary([&](const dl_phdr_info &binary) {
    platform::redirectImports(binary, {&redirection, 1});
    return true;
  });
}

void followListeners() {
  std::uint64_t periodNs = 0;
  sampler->depth = 1;
  for (const SampleListener &listener : sampler->listeners)
    if (listener.take) {
      periodNs = periodNs ? std::min(periodNs, listener.period_ns) : listener.period_ns;
      sampler->depth = std::clamp(listener.depth, sampler->depth, MaxSampleDepth);
    }
  sampler->threads.setPeriod(periodNs);
}

void restartInChild() {
  {
    const Lock lock(sampler->mutex);
    sampler->freeWorkspaces = nullptr;
    sampler->threads.restartInChild();
  }
  for (const SampleListener &listener : sampler->listeners)
    if (listener.take && listener.forked)
      listener.forked(listener.data);
}

} // namespace

bool startSampling(const SampleListener &listener, Message &error) {
  const RuntimeScope scope;
  watchNewThreads();
  const Lock lock(sampler->mutex);
  SampleListener *const place =
      std::ranges::find(sampler->listeners, nullptr, &SampleListener::take);
  if (place == std::end(sampler->listeners))
    return error.fail("%zu listeners take samples already, which is the limit", MaxListeners);
  if (!std::exchange(sampler->hasEverStarted, true))
    afterEveryFork(restartInChild);
  platform::handleTimerSignal(control::Signal, onTimer);
  *place = listener;
  followListeners();
  sampler->threads.addThisThread(/*isNew=*/false);
  sampler->threads.addMissedThreads();
  return true;
}

void stopSampling(void *data) {
  const RuntimeScope scope;
  const Lock lock(sampler->mutex);
  for (SampleListener &listener : sampler->listeners)
    if (listener.data == data)
      listener.take = nullptr;
  followListeners();
}

void sampleThisThread() {
  const Lock lock(sampler->mutex);
  sampler->threads.addThisThread(/*isNew=*/!sampler->threads.hasThisThread());
}

} // namespace weft
