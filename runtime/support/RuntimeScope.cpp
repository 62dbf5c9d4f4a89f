#include "runtime/support/RuntimeScope.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/platform/ServiceThread.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/ThisThread.h"

#include <cerrno>

namespace weft {

WEFT_THREAD_LOCAL ThreadState thisThread;

RuntimeScope::RuntimeScope() : savedErrno_(errno) { begin(); }

RuntimeScope::~RuntimeScope() {
  end();
  errno = savedErrno_;
}

void RuntimeScope::begin() {
  if (!thisThread.insideRuntime()) {
    thisThread.programSignals = platform::blockSignals();
    thisThread.log = nullptr;
    thisThread.marks = nullptr;
    platform::pauseRaceChecks();
  }
  ++thisThread.scopes;
}

void RuntimeScope::end() {
  if (--thisThread.scopes != 0)
    return;
  platform::resumeRaceChecks();
  thisThread.log = thisThread.ownLog;
  thisThread.marks = thisThread.ownMarks;
  platform::restoreSignals(thisThread.programSignals);
}

bool startService(const char *name, void (*run)(void *), void *argument, Message &error) {
  struct Service {
    void (*run)(void *);
    void *argument;
  };
  const auto serve = [](void *pointer) {
    // Not a RuntimeScope, which would block the signal by which setuid reaches this thread.
    thisThread.scopes = 1;
    platform::pauseRaceChecks();
    const Service service = *static_cast<Service *>(pointer);
    destroy(static_cast<Service *>(pointer));
    service.run(service.argument);
  };
  const RuntimeScope scope;
  auto *const service = create<Service>(run, argument);
  const int failure = service ? platform::startServiceThread(name, serve, service) : -ENOMEM;
  if (failure == 0)
    return true;
  destroy(service);
  return error.fail("cannot start the %s thread: %s; raise the limit on threads or memory", name,
                    platform::errorText(-failure));
}

} // namespace weft
