// ThreadSanitizer does not see the runtime's own synchronisation, but does see its calls to memcpy
// and its kin. LeakSanitizer does not see the runtime's memory. These tell them what they need to
// know, and do nothing in other programs.
#pragma once

#include <cstddef>

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __lsan_register_root_region(const void *,
                                                                           std::size_t);
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void *address);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void *address);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char *, int);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char *, int);
}

namespace weft::platform {

// For an object that is never freed, and may hold the only pointer to a block of the program's heap.
// The rest of the runtime's memory stays unseen, so that recorded values hide no leak.
template <class T> void showToLeakChecks(const T &object) {
  if (__lsan_register_root_region)
    __lsan_register_root_region(&object, sizeof object);
}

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
