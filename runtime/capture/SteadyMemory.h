// Pages that can be read directly, at a fraction of what a copy by the kernel costs.
//
// A cheap system call tells whether a page is readable now. That settles it for a *steady* page,
// which the C library and the loader cannot take away before it has been read:
//
//   - the program's own segments, and the main thread's stack
//   - the first heap of one of glibc's arenas, which serve the other threads
//   - the main heap, until there is a second thread, whose `free` could trim it
//
// That leaves the program's own mprotect. One that hides a steady page waits for those who hold
// pages, and no page is steady after it. A signal handler cannot wait for its own thread, but may
// call neither that nor `free`.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft::platform {

// No page is steady before this. It covers the calls of the binaries that are loaded now, and only
// one thread at a time may call it or redirectImports().
void prepareSteadyMemory();

// It is safe in a signal handler, and keeps errno.
class SteadyPages {
public:
  // True if the page is steady and readable. It stays so until release().
  bool hold(std::uintptr_t page);
  void release();

private:
  std::atomic<std::uint32_t> *holders_ = nullptr;
};

} // namespace weft::platform
