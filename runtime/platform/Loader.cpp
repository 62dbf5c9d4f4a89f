#include "runtime/platform/Loader.h"

#include "runtime/platform/BinaryLookup.h"

#include <atomic>
#include <utility>

namespace weft::platform {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local const void *constructing;

// Only constructors and destructors change these, so the loader orders the changes.
constinit std::atomic<std::uint64_t> unloads;
// A woven library that visitNewBinaries has passed, with everything before it.
constinit std::atomic<const link_map *> lastVisited;

const link_map *mapAt(const void *address) { return lookUpBinary(address).map; }

bool cameWithProgram(const link_map *map) {
  const link_map *each = lastWithProgram();
  while (each && each != map)
    each = each->l_prev;
  return each != nullptr;
}

// Null unless dlopen is running a woven library's constructor on this thread.
const link_map *libraryBeingOpened() {
  const link_map *const map = constructing ? mapAt(constructing) : nullptr;
  return cameWithProgram(map) ? nullptr : map;
}

// A signal handler may have interrupted the loader itself. With one thread, there is one namespace
// that matters: the C library of any other never says that it is single-threaded. Only the loader
// can tell which libraries an interrupted dlopen has yet to relocate.
bool isAloneWithLoader() {
  return loaderFindsBinaries() && isKnownSingleThreaded() && loaderIsSettled();
}

// From `first` to `last`, or to the end of the list if `last` is null.
struct Maps {
  const link_map *first = nullptr;
  const link_map *last = nullptr;
  bool isAll = false;

  // For a `map` that is among them or before them.
  const link_map *after(const link_map *map) const { return map == last ? nullptr : map->l_next; }

  template <class Visit> void forEach(Visit visit) const {
    for (const link_map *map = first; map && visit(*map);)
      map = after(map);
  }
};

Maps listableMaps() {
  // The C library is in the runtime's own namespace, and stays loaded as long as the runtime does.
  const link_map *first = mapAt(addressInCLibrary());
  const link_map *const opened = libraryBeingOpened();
  if (!opened && !isAloneWithLoader())
    return cameWithProgram(first) ? Maps{programMap(), lastWithProgram()} : Maps{};
  while (first && first->l_prev)
    first = first->l_prev;
  // musl unloads nothing, but another thread's dlopen may fail and take back what it has added.
  return {first, LoaderLocksConstructors ? nullptr : lastNeeded(opened, opened), true};
}

} // namespace

dl_phdr_info binaryAt(const void *address) { return imageOf(lookUpBinary(address)); }

const char *pathOfBinaryAt(const void *address) {
  const link_map *const map = mapAt(address);
  return !map ? nullptr : map == programMap() ? "" : map->l_name;
}

void visitBinaries(BinaryVisitor visit, void *argument) {
  listableMaps().forEach([&](const link_map &map) {
    const dl_phdr_info binary = imageOf(map);
    return binary.dlpi_phnum == 0 || visit(binary, argument);
  });
}

bool visitNewBinaries(void (*visit)(const dl_phdr_info &)) {
  static constinit bool hasVisitedProgram;
  Maps maps = listableMaps();
  const bool listsAll = maps.first && maps.isAll;
  if (const link_map *const visited = lastVisited.load(std::memory_order_relaxed))
    maps.first = listsAll ? maps.after(visited) : nullptr;
  else if (maps.first == programMap() && std::exchange(hasVisitedProgram, true))
    maps.first = listsAll ? maps.after(lastWithProgram()) : nullptr;

  const link_map *const opened = libraryBeingOpened();
  bool isUnbroken = true;
  maps.forEach([&](const link_map &map) {
    const dl_phdr_info binary = imageOf(map);
    if (binary.dlpi_phnum != 0)
      visit(binary);
    isUnbroken &= !map.l_ld || !loaderFindsBinaries() || mapAt(map.l_ld);
    if (isUnbroken && &map == opened)
      lastVisited.store(opened, std::memory_order_relaxed);
    return true;
  });
  return listsAll;
}

std::size_t countLoadedBinaries() {
  std::size_t count = 0;
  listableMaps().forEach([&](const link_map &) { return ++count; });
  return count;
}

std::uint64_t countLoads() {
  return countLoadedBinaries() + unloads.load(std::memory_order_relaxed);
}

InConstructor::InConstructor(const void *address) : outer_(std::exchange(constructing, address)) {
  rememberMapped(address);
}

InConstructor::~InConstructor() { constructing = outer_; }

InDestructor::InDestructor(const void *address) : map_(mapAt(address)) {
  unloads.fetch_add(1, std::memory_order_relaxed);
  const link_map *visited = map_;
  lastVisited.compare_exchange_strong(visited, nullptr, std::memory_order_relaxed);
}

InDestructor::~InDestructor() { forgetMapped(map_); }

} // namespace weft::platform
