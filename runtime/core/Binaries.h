// The woven executables and libraries in this process.
#pragma once

#include "common/abi/Site.h"
#include "common/pointcut/Pointcut.h"
#include "runtime/support/Mutex.h"

namespace weft {

struct Binary {
  std::span<const Site> sites;
  const char *path;
  std::uint32_t firstId;
  bool isProgram;

  bool holds(const Site *site) const {
    return site >= sites.data() && site < sites.data() + sites.size();
  }
  std::uint32_t idOf(const Site &site) const {
    return firstId + static_cast<std::uint32_t>(&site - sites.data());
  }
  Subject subjectOf(const Site &site) const { return {site.facts(), path, isProgram}; }
};

// Until the runtime is woken, by WEFT or the API, it knows only the list in AnnouncedBinaries.h.
bool isAwake();
// Fills the registry from that list, the first time. `repair` runs in a forked child that inherits
// the registry in the middle of a change, once the binaries are right again.
void wakeRegistry(void (*repair)());

// Guards the binaries, all advice, and every site's plan. Everything below needs it.
Mutex &registryMutex();

std::span<const Binary> loadedBinaries();
// Binaries whose destructors have run but that are still in memory, as all are during exit.
void forEachFinishedBinary(void (*visit)(const Binary &, void *), void *argument);
// Ever, and not counting the notes of unwoven copies.
bool hasLoadedWovenFunctions();

// Null if its binary is not loaded.
const Site *loadedSite(std::uint32_t id);
const Binary *loadedBinaryAt(const Site *begin);
// Null, with the reason, if there is no room for it. A library that is loaded again, from the same
// path and unchanged, gets the ids that it had, so that reloading grows nothing.
const Binary *addBinary(std::span<const Site> sites, Message &error);
void removeBinary(const Binary &binary, bool mayBeLoadedAgain);

// These two need no lock. What they look for must be loaded; null if it was never added.
const Binary *findBinary(const Site &site);
const Site *findSite(std::uint32_t id);

// Needs no lock once the runtime is awake.
const char *programPath();

} // namespace weft
