// Hears from glibc's dynamic loader about every library, woven or not, whoever loads it.
//
// The loader calls an empty function before and after each change, for debuggers to break on. We
// make that function jump to us. Wrapping dlopen instead would change whose run path it searches,
// would miss libc's own loads, and would cost programs that never subscribe.
//
// The loader does not say which libraries it is about to unmap. But it has just run their
// DT_FINI functions, so we put one of ours in front of each.
#pragma once

#include "codemap/process/Mappings.h"

#include <functional>

#include <link.h>

namespace weft::codemap {

// Runs `work` while no other thread can be inside dlopen or dlclose. Calls may nest. The rest of
// this header may be used only under that lock, which the loader holds when it calls us.
void withLoaderLock(const std::function<void()> &work);

enum class LoaderEvent { AboutToUnmap, Settled };

// Lasts for the life of the process. Returns why it cannot be done, or nothing.
std::string watchLoader(void (*handler)(LoaderEvent));

// Learns whether a library's destructors have run. Destroy it only once the library is unmapped.
class FinaliserWatch {
public:
  FinaliserWatch() = default;
  FinaliserWatch(const FinaliserWatch &) = delete;
  FinaliserWatch &operator=(const FinaliserWatch &) = delete;
  ~FinaliserWatch();

  // Does nothing for a library without DT_FINI, or if too many are watched already.
  void start(ElfW(Dyn) * dynamic, std::uintptr_t bias, std::span<const Mapping> mappings);
  bool hasRun() const;

private:
  struct FinaliserSlot *slot_ = nullptr;
};

} // namespace weft::codemap
