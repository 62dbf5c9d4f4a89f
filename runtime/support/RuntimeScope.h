// What the runtime needs around anything but a hot path.
#pragma once

#include "common/support/Message.h"

namespace weft {

// While one exists, this thread takes no signals, cannot be cancelled and runs no hooks, so it may
// hold the runtime's locks. errno and the floating-point state keep their values. Scopes nest, and
// an inner one costs nothing.
class RuntimeScope {
public:
  RuntimeScope();
  RuntimeScope(const RuntimeScope &) = delete;
  RuntimeScope &operator=(const RuntimeScope &) = delete;
  ~RuntimeScope();

  // For a scope that spans two callbacks.
  static void begin();
  static void end();

private:
  int savedErrno_;
};

// Runs `run`, which must never return, on a service thread that is inside the runtime for good.
// It may call the program's malloc, so a hook must not call it.
bool startService(const char *name, void (*run)(void *), void *argument, Message &error);
// The same for a service that runs none of the program's code, and neither allocates with malloc
// nor uses platform/Sanitizers.h. Sanitizers never learn of its thread.
bool startHiddenService(const char *name, void (*run)(void *), void *argument, Message &error);

} // namespace weft
