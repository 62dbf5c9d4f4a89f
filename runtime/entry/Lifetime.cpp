#include "runtime/entry/Lifetime.h"

#include "runtime/advice/Attach.h"
#include "runtime/advice/DuplicateSites.h"
#include "runtime/advice/StackChanges.h"
#include "runtime/aspects/Aspects.h"
#include "runtime/core/OnlyRuntime.h"
#include "runtime/entry/Hooks.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/ServiceThread.h"
#include "runtime/platform/WatchedCalls.h"
#include "runtime/record/Recorder.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Fork.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

#include <cerrno>

namespace weft {
namespace {

constinit std::atomic<bool> started;
// A binary that announces itself before any more have been loaded came with the program.
constinit std::uint64_t loadsAtStart;
// The process that started the aspects, which alone reports on their terms.
constinit std::uint32_t firstProcess;

void beforeFork() {
  RuntimeScope::begin();
  registryMutex().lock();
  recorder::beforeFork();
  allocatorMutex().lock();
}

void afterForkInParent() {
  allocatorMutex().unlock();
  registryMutex().unlock();
  RuntimeScope::end();
}

void afterForkInChild() {
  const RuntimeScope keepErrno;
  allocatorMutex().unlock();
  platform::forgetServiceThreads();
  keepMarksAfterFork();
  unlockSuspendedMarks();
  recorder::afterForkInChild();
  registryMutex().unlock();
  runForkListeners();
  RuntimeScope::end();
}

void beforeLongJump(const void *buffer) {
  if (std::atomic_ref(__weft_active).load(std::memory_order_relaxed))
    __weft_jump(buffer);
}

[[noreturn]] void refuseToRun(const Message &error) {
  const RuntimeScope scope;
  recorder::discard();
  reportAndExit(error);
}

void finish(void * /*unused*/) {
  shutDownAspects();
  const RuntimeScope scope;
  recorder::finish();
  const Lock lock(registryMutex());
  if (platform::processId() == firstProcess)
    reportUnmatchedTerms();
}

// The program's destructors may run after this one, and their calls belong in the trace.
[[gnu::destructor]] void finishLast() {
  if (started)
    platform::runAtExit(finish);
}

} // namespace

void startRuntime() {
  if (started.exchange(true))
    return;
  {
    const RuntimeScope scope;
    rememberStandardError();
    platform::setWatchers({.beforeLongJump = beforeLongJump,
                           .afterRename = recorder::renameThread,
                           .switches = &unwovenSwitches});
    programPath();
    rememberFirstBinaries();
    firstProcess = platform::processId();
    platform::onFork(beforeFork, afterForkInParent, afterForkInChild);
  }
  const char *const setting = platform::trustedVariable("WEFT");
  if (Message error; setting && *setting && !claimProcess(error))
    report(error);
  else if (setting && !startAspects(setting, error))
    refuseToRun(error);
  const RuntimeScope scope;
  loadsAtStart = platform::countLoads();
  const Lock lock(registryMutex());
  makeAdviceLasting();
}

} // namespace weft

using namespace weft;

void __weft_add_binary(std::uint32_t weaveVersion, const Site *begin, const Site *end) {
  const platform::InConstructor inConstructor(begin);
  const int savedErrno = errno;
  startRuntime();
  errno = savedErrno;
  if (begin == end)
    return;
  const RuntimeScope scope;
  const char *const path = platform::pathOfBinaryAt(begin);
  const bool cameWithProgram = platform::countLoads() == loadsAtStart;
  Message error;
  if (weaveVersion != WeaveVersion) {
    report(error.add("%s is not hooked: another version of Weft wove it; rebuild it with this one",
                     *path ? path : programPath()));
    return;
  }
  const Lock lock(registryMutex());
  if (std::ranges::any_of(loadedBinaries(), [&](const Binary &old) { return old.holds(begin); }))
    return;
  const Binary *const binary = addBinary({begin, end}, path, error);
  if (binary && adviseBinary(*binary, binary->isProgram || !cameWithProgram, error))
    return;
  if (binary && cameWithProgram)
    refuseToRun(error);
  report(error);
}

void __weft_remove_binary(const Site *begin) {
  // The program's destructors are the first that exit runs.
  if (begin && !*platform::pathOfBinaryAt(begin))
    shutDownLoadedAspects();
  platform::noteUnloading(begin);
  const RuntimeScope scope;
  const Lock lock(registryMutex());
  const auto binaries = loadedBinaries();
  const auto binary =
      std::ranges::find_if(binaries, [&](const Binary &old) { return old.holds(begin); });
  if (binary == binaries.end())
    return;
  // The program is never unmapped, so advice can still be attached to it during exit.
  if (binary->isProgram)
    return;
  forgetBinary(*binary);
  removeBinary(*binary);
}
