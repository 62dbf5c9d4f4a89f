// The end of `exit`, which C libraries order differently.
#pragma once

#include "runtime/platform/Process.h"

namespace weft::platform {

// For a binary's last destructor. glibc then runs `run` after those of all other binaries. musl would
// never run a handler that is added so late, and keeps the lock of their list.
inline void runAfterDestructors(void (*run)(void *)) {
#if defined(__GLIBC__)
  runAtExit(run);
#else
  run(nullptr);
#endif
}

} // namespace weft::platform
