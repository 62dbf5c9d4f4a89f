// ThreadSanitizer does not see the runtime's own synchronisation, but does see its calls to memcpy
// and its kin. These tell it what it needs to know, and do nothing in other programs.
#pragma once

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void *address);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void *address);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char *, int);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char *, int);
}

namespace weft::platform {

inline bool racesAreChecked() { return __tsan_acquire != nullptr; }

inline void noteAcquire(void *address) {
  if (racesAreChecked())
    __tsan_acquire(address);
}

inline void noteRelease(void *address) {
  if (racesAreChecked())
    __tsan_release(address);
}

// Despite their names, these cover reads too.
inline void pauseRaceChecks() {
  if (racesAreChecked())
    AnnotateIgnoreWritesBegin("", 0);
}

inline void resumeRaceChecks() {
  if (racesAreChecked())
    AnnotateIgnoreWritesEnd("", 0);
}

} // namespace weft::platform
