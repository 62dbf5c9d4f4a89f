#include "runtime/support/RuntimeScope.h"

#include "runtime/platform/Cpu.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/platform/Threads.h"
#include "runtime/support/Fork.h"
#include "runtime/support/ThisThread.h"

#include <cerrno>

namespace weft {

WEFT_THREAD_LOCAL ThreadState thisThread;

RuntimeScope::RuntimeScope() : isOutermost_(!thisThread.insideRuntime()) {
  if (!isOutermost_)
    return;
  savedErrno_ = errno;
  thisThread.programSignals = platform::blockSignals();
  thisThread.programFloatState = platform::exchangeFloatState(platform::DefaultFloatState);
  thisThread.log = nullptr;
  thisThread.marks = nullptr;
  platform::pauseRaceChecks();
  thisThread.scopes = 1;
  noticeFork();
}

RuntimeScope::~RuntimeScope() {
  if (!isOutermost_)
    return;
  thisThread.scopes = 0;
  platform::resumeRaceChecks();
  thisThread.log = thisThread.ownLog;
  thisThread.marks = thisThread.ownMarks;
  platform::exchangeFloatState(thisThread.programFloatState);
  errno = savedErrno_;
  platform::restoreSignals(thisThread.programSignals);
}

} // namespace weft
