#include "runtime/support/RuntimeScope.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/FloatState.h"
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
    thisThread.programFloatState = platform::exchangeFloatState(platform::DefaultFloatState);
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
  platform::exchangeFloatState(thisThread.programFloatState);
  platform::restoreSignals(thisThread.programSignals);
}

namespace {

template <platform::Visibility Visibility>
bool start(const char *name, void (*run)(void *), void *argument, Message &error) {
  struct Service {
    void (*run)(void *);
    void *argument;
  };
  const auto serve = [](void *pointer) {
    thisThread.scopes = 1;
    if (Visibility == platform::Visibility::Announced)
      platform::pauseRaceChecks();
    const Service service = *static_cast<Service *>(pointer);
    destroy(static_cast<Service *>(pointer));
    service.run(service.argument);
  };
  const RuntimeScope scope;
  auto *const service = create<Service>(run, argument);
  const int failure =
      service ? platform::startServiceThread(name, serve, service, Visibility) : -ENOMEM;
  if (failure == 0)
    return true;
  destroy(service);
  return error.fail("cannot start the %s thread: %s; raise the limit on threads or memory", name,
                    platform::errorText(-failure));
}

} // namespace

bool startService(const char *name, void (*run)(void *), void *argument, Message &error) {
  return start<platform::Visibility::Announced>(name, run, argument, error);
}

bool startHiddenService(const char *name, void (*run)(void *), void *argument, Message &error) {
  return start<platform::Visibility::Hidden>(name, run, argument, error);
}

} // namespace weft
