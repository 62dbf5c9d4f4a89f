// The few calls to the C library that the runtime must hear of or adjust, even from code that is not woven.
#pragma once

#include <cstdint>

namespace weft::platform {

struct SwitchWatcher;

enum class Ending : std::uint8_t { None, Exit, Exec };

// A call whose watcher is null is not watched.
struct Watchers {
  void (*beforeLongJump)(const void *buffer) = nullptr;
  void (*afterRename)(std::uint32_t thread, const char *name) = nullptr;
  // Before _exit, _Exit, quick_exit and every exec, and with None after an exec that failed. The
  // caller may be a signal handler, or a child of vfork that shares its parent's memory.
  void (*beforeEnding)(Ending) = nullptr;
  // After pthread_cancel, on the thread that called it.
  void (*afterCancel)() = nullptr;
  const SwitchWatcher *switches = nullptr;
};

// Call it once, before those below, which only one thread may call at a time.
void setWatchers(const Watchers &watchers);
// `run` comes before _exit, _Exit and quick_exit, and before beforeEnding, with the same callers.
void runBeforeExitAtOnce(void (*run)());
// Covers the binaries that are loaded now. False if some could not be listed (see Loader.h).
bool watchLibraryCalls();
// Covers the binary that holds `address`, which must stay loaded meanwhile.
void watchLibraryCallsOf(const void *address);

} // namespace weft::platform
