// weft_start_service.
#include "runtime/platform/Files.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/platform/ServiceThread.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/support/ThisThread.h"

#include <weft/weft.h>

using namespace weft;

namespace {

struct Service {
  void (*run)(void *);
  void *data;
};

// The thread is inside the runtime for good, so it runs no advice.
void serve(void *pointer) {
  thisThread.scopes = 1;
  platform::pauseRaceChecks();
  const Service service = *static_cast<Service *>(pointer);
  destroy(static_cast<Service *>(pointer));
  service.run(service.data);
}

} // namespace

bool weft_start_service(const char *name, void (*run)(void *), void *data, weft_error *error) {
  static constinit std::atomic<bool> isFirst = true;
  hookFork();
  const RuntimeScope scope;
  if (isFirst.exchange(false))
    afterEveryFork(platform::forgetServiceThreads);
  auto *const service = create<Service>(run, data);
  const int failure = service ? platform::startServiceThread(name, serve, service) : -ENOMEM;
  if (failure == 0)
    return true;
  destroy(service);
  return weft_fail(error, "cannot start the %s thread: %s; raise the limit on threads or memory",
                   name, platform::errorText(-failure));
}
