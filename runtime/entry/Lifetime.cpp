#include "runtime/entry/Lifetime.h"

#include "runtime/advice/Attach.h"
#include "runtime/advice/DuplicateSites.h"
#include "runtime/aspects/Aspects.h"
#include "runtime/core/AnnouncedBinaries.h"
#include "runtime/core/OnlyRuntime.h"
#include "runtime/entry/Hooks.h"
#include "runtime/platform/Exit.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/Signals.h"
#include "runtime/platform/WatchedCalls.h"
#include "runtime/record/Recorder.h"
#include "runtime/support/Fork.h"
#include "runtime/support/Report.h"
#include "runtime/support/Run.h"
#include "runtime/support/RuntimeScope.h"

#include <cerrno>

namespace weft {
namespace {

constinit std::atomic<bool> started;
// A binary that announces itself before any more have been loaded came with the program.
constinit std::uint64_t loadsAtStart;
// The process that started the aspects, which alone reports on their terms.
constinit std::uint32_t firstProcess;
constinit std::atomic<bool> isExiting;

void beforeLongJump(const void *buffer) {
  if (std::atomic_ref(__weft_active).load(std::memory_order_relaxed))
    __weft_jump(buffer);
}

// The user's own program does not start with a setting that is wrong for it. A descendant runs on.
void refuse(Message &error) {
  const RuntimeScope scope;
  if (thisRun().isDescendant)
    return report(error.add("; %s runs on without it", programPath()));
  recorder::discard();
  reportAndExit(error);
}

void finish(void * /*unused*/) {
  shutDownAspects();
  const RuntimeScope scope;
  recorder::finish();
  const Lock lock(registryMutex());
  if (forkGeneration == 0 && platform::processId() == firstProcess)
    reportUnmatchedTerms();
}

// The program's destructors may run after this one, and their calls belong in the trace.
void finishLast() {
  if (isAwake())
    platform::runAfterDestructors(finish);
}
// As a destructor with priority 0, which compilers reserve.
[[gnu::used, gnu::section(".fini_array.00000")]] void (*lastDestructor)() = finishLast;

void startAspectsOf(const char *setting) {
  const int savedErrno = errno;
  wakeRuntime();
  Message error;
  const bool isOnlyRuntime = claimProcess(error);
  if (isOnlyRuntime) {
    thisRun();
    startAspects(setting, refuse);
  }
  errno = savedErrno;
  if (!isOnlyRuntime)
    return report(error);
  const RuntimeScope scope;
  passRunOn();
  loadsAtStart = platform::countLoads();
  const Lock lock(registryMutex());
  makeAdviceLasting();
}

// With no WEFT, this makes no system call and takes no lock.
void start() {
  if (started.exchange(true))
    return;
  platform::setWatchers({.beforeLongJump = beforeLongJump,
                         .afterRename = recorder::renameThread,
                         .beforeEnding = recorder::announceEnding,
                         .afterCancel = platform::reclaimLibrarySignal,
                         .switches = &unwovenSwitches});
  rememberFirstBinaries();
  if (const char *const setting = platform::trustedVariable("WEFT"); setting && *setting)
    startAspectsOf(setting);
}

} // namespace

void wakeRuntime() {
  start();
  wakeAdvice();
  if (firstProcess == 0)
    firstProcess = platform::processId();
}

} // namespace weft

using namespace weft;

void __weft_add_binary(std::uint32_t weaveVersion, const Site *begin, const Site *end) {
  const platform::InConstructor inConstructor(begin);
  start();
  if (begin == end)
    return;
  if (weaveVersion != WeaveVersion) {
    const RuntimeScope scope;
    if (isAwake())
      report(Message().add(
          "%s is not hooked: another version of Weft wove it; rebuild it with this one",
          platform::pathOfBinaryAt(begin)));
    return;
  }
  announceBinary({begin, end});
  if (!isAwake())
    return;

  const RuntimeScope scope;
  const bool cameWithProgram = platform::countLoads() == loadsAtStart;
  Message error;
  {
    const Lock lock(registryMutex());
    if (loadedBinaryAt(begin))
      return;
    const Binary *const binary = addBinary({begin, end}, error);
    if (binary && adviseBinary(*binary, binary->isProgram || !cameWithProgram, error))
      return;
    if (!binary || !cameWithProgram)
      return report(error);
  }
  refuse(error);
}

void __weft_remove_binary(const Site *begin) {
  if (!begin)
    return;
  const platform::InDestructor inDestructor(begin);
  // The program's destructors are the first that exit runs. It is never unmapped, so advice can
  // still be attached to it.
  if (!*platform::pathOfBinaryAt(begin)) {
    isExiting = true;
    return shutDownLoadedAspects();
  }
  withdrawBinary(begin);
  if (!isAwake())
    return;

  const RuntimeScope scope;
  const Lock lock(registryMutex());
  if (const Binary *const binary = loadedBinaryAt(begin)) {
    forgetBinary(*binary);
    removeBinary(*binary, /*mayBeLoadedAgain=*/!isExiting);
  }
}
