#include "runtime/platform/Loader.h"

#include "runtime/platform/Exports.h"

#include <atomic>
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>
#include <utility>

namespace weft::platform {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local const void *constructing;

// Only constructors and destructors change these, so the loader orders the changes.
constinit std::atomic<std::uint64_t> unloads;
// A woven library that visitNewBinaries has passed, with everything before it.
constinit std::atomic<const link_map *> lastVisited;

const link_map *mapAt(const void *address) {
  dl_find_object found;
  return _dl_find_object(const_cast<void *>(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

// The C library is in the runtime's own namespace, and stays loaded as long as the runtime does.
const link_map *libcMap() { return mapAt(gnu_get_libc_version()); }

const link_map *programMap() { return mapAt(reinterpret_cast<void *>(getauxval(AT_ENTRY))); }

ExportTable tableOf(const link_map &map) { return exportTableAt(map.l_ld); }

bool isNamed(const link_map &map, const char *needed) {
  const char *const slash = std::strrchr(map.l_name, '/');
  return std::strcmp(map.l_name, needed) == 0 || (slash && std::strcmp(slash + 1, needed) == 0);
}

bool hasSoname(const link_map &map, const char *needed) {
  const ExportTable table = tableOf(map);
  const std::uintptr_t soname = table.number(DT_SONAME);
  return soname != 0 && std::strcmp(table.names + soname, needed) == 0;
}

// The binaries that came with the program start the list, and end with the last that one of them
// needs. The search for a needed binary stops at it, and so stays among them.
const link_map *findLastWithProgram() {
  const link_map *const first = programMap();
  const link_map *last = first;
  for (const link_map *map = first; map; map = map == last ? nullptr : map->l_next) {
    const char *const names = tableOf(*map).names;
    for (const ElfW(Dyn) *entry = map->l_ld; names && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag != DT_NEEDED)
        continue;
      const char *const needed = names + entry->d_un.d_val;
      const link_map *found = first;
      while (found != last && !isNamed(*found, needed))
        found = found->l_next;
      if (isNamed(*found, needed))
        continue;
      bool isNew = false;
      for (found = first; found && !isNamed(*found, needed) && !hasSoname(*found, needed);
           found = found->l_next)
        isNew |= found == last;
      if (found && isNew)
        last = found;
    }
  }
  return last;
}

const link_map *lastWithProgram() {
  // Threads that race here store the same value.
  static constinit std::atomic<const link_map *> last;
  if (!last.load(std::memory_order_relaxed))
    last.store(findLastWithProgram(), std::memory_order_relaxed);
  return last.load(std::memory_order_relaxed);
}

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
// that matters: the C library of any other never says that it is single-threaded.
bool canListAll() {
  return (__libc_single_threaded && _r_debug.r_state == r_debug::RT_CONSISTENT) ||
         libraryBeingOpened();
}

// From `first` to `last`, or to the end of the list if `last` is null.
struct Maps {
  const link_map *first = nullptr;
  const link_map *last = nullptr;

  template <class Visit> void forEach(Visit visit) const {
    for (const link_map *map = first; map && visit(*map);)
      map = map == last ? nullptr : map->l_next;
  }
};

Maps listableMaps() {
  const link_map *first = libcMap();
  if (!canListAll())
    return cameWithProgram(first) ? Maps{programMap(), lastWithProgram()} : Maps{};
  while (first && first->l_prev)
    first = first->l_prev;
  return {first};
}

// A binary has no segments until the loader has relocated it.
dl_phdr_info binaryOf(const link_map &map) {
  return binaryAt(map.l_ld ? map.l_ld : reinterpret_cast<void *>(getauxval(AT_ENTRY)));
}

} // namespace

dl_phdr_info binaryAt(const void *address) {
  dl_find_object found;
  if (_dl_find_object(const_cast<void *>(address), &found) != 0)
    return {};
  dl_phdr_info binary{.dlpi_addr = found.dlfo_link_map->l_addr,
                      .dlpi_name = found.dlfo_link_map->l_name};
  // The program's range may be that of one segment only.
  if (found.dlfo_link_map == programMap()) {
    binary.dlpi_phdr = reinterpret_cast<const ElfW(Phdr) *>(getauxval(AT_PHDR));
    binary.dlpi_phnum = static_cast<ElfW(Half)>(getauxval(AT_PHNUM));
    return binary;
  }
  const auto *const image = static_cast<const char *>(found.dlfo_map_start);
  const auto &header = *reinterpret_cast<const ElfW(Ehdr) *>(image);
  const std::size_t size = static_cast<const char *>(found.dlfo_map_end) - image;
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
      header.e_phoff + header.e_phnum * sizeof(ElfW(Phdr)) <= size) {
    binary.dlpi_phdr = reinterpret_cast<const ElfW(Phdr) *>(image + header.e_phoff);
    binary.dlpi_phnum = header.e_phnum;
  }
  return binary;
}

const char *pathOfBinaryAt(const void *address) {
  const link_map *const map = mapAt(address);
  return map ? map->l_name : nullptr;
}

void visitBinaries(BinaryVisitor visit, void *argument) {
  listableMaps().forEach([&](const link_map &map) {
    const dl_phdr_info binary = binaryOf(map);
    return binary.dlpi_phnum == 0 || visit(binary, argument);
  });
}

bool visitNewBinaries(void (*visit)(const dl_phdr_info &)) {
  static constinit bool hasVisitedProgram;
  Maps maps = listableMaps();
  const bool listsAll = maps.first && !maps.last;
  if (const link_map *const visited = lastVisited.load(std::memory_order_relaxed))
    maps.first = listsAll ? visited->l_next : nullptr;
  else if (maps.first == programMap() && std::exchange(hasVisitedProgram, true))
    maps.first = listsAll ? lastWithProgram()->l_next : nullptr;

  const link_map *const opened = libraryBeingOpened();
  bool isUnbroken = true;
  maps.forEach([&](const link_map &map) {
    const dl_phdr_info binary = binaryOf(map);
    if (binary.dlpi_phnum != 0)
      visit(binary);
    isUnbroken &= !map.l_ld || mapAt(map.l_ld);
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

InConstructor::InConstructor(const void *address) : outer_(std::exchange(constructing, address)) {}

InConstructor::~InConstructor() { constructing = outer_; }

void noteUnloading(const void *address) {
  unloads.fetch_add(1, std::memory_order_relaxed);
  const link_map *map = mapAt(address);
  lastVisited.compare_exchange_strong(map, nullptr, std::memory_order_relaxed);
}

} // namespace weft::platform
