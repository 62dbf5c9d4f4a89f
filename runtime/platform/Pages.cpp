#include "runtime/platform/Pages.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/SystemCall.h"

#include <atomic>
#include <sys/auxv.h>
#include <sys/mman.h>

namespace weft::platform {
namespace {

constexpr int Private = MAP_PRIVATE | MAP_ANONYMOUS;

char *addressOrNull(long result) {
  constexpr long MaxErrorNumber = 4095;
  return result < 0 && result >= -MaxErrorNumber ? nullptr : reinterpret_cast<char *>(result);
}

char *map(void *address, std::size_t size, int flags, int descriptor, std::uint64_t offset) {
  constexpr int Access = PROT_READ | PROT_WRITE;
#ifdef SYS_mmap2
  return addressOrNull(systemCall(SYS_mmap2, address, size, Access, flags, descriptor,
                                  static_cast<long>(offset / 4096)));
#else
  return addressOrNull(systemCall(SYS_mmap, address, size, Access, flags, descriptor, offset));
#endif
}

} // namespace

// Kept, because the writer's process has unmapped the auxiliary vector.
std::size_t pageBytes() {
  static constinit std::atomic<std::size_t> known;
  if (known.load(std::memory_order_relaxed) == 0)
    known.store(getauxval(AT_PAGESZ), std::memory_order_relaxed);
  return known.load(std::memory_order_relaxed);
}

bool mayOvercommit() {
  Array<char> mode;
  return readFile("/proc/sys/vm/overcommit_memory", mode) && !mode.empty() && mode[0] != '2';
}

void *mapPages(std::size_t size) { return map(nullptr, size, Private, -1, 0); }

void *mapPagesWipedOnFork(std::size_t size) {
  void *const pages = mapPages(size);
  if (pages)
    systemCall(SYS_madvise, pages, size, MADV_WIPEONFORK);
  return pages;
}

void *mapPagesNear(std::uintptr_t address, std::size_t size, std::size_t reach) {
  const std::uintptr_t wanted = (address - std::min<std::uintptr_t>(address, size)) & -pageBytes();
  char *const pages = map(reinterpret_cast<void *>(wanted), size, Private, -1, 0);
  const auto got = reinterpret_cast<std::uintptr_t>(pages);
  if (!pages || std::max(got + size, address) - std::min(got, address) <= reach)
    return pages;
  unmapPages(pages, size);
  return nullptr;
}

void *remapPages(void *pages, std::size_t oldSize, std::size_t newSize) {
  return addressOrNull(systemCall(SYS_mremap, pages, oldSize, newSize, MREMAP_MAYMOVE));
}

void unmapPages(void *pages, std::size_t size) { systemCall(SYS_munmap, pages, size); }

void expectWrites(const void *first, const void *last, std::size_t writes) {
  constexpr std::size_t WritesPerPage = 4;
  const std::uintptr_t begin = reinterpret_cast<std::uintptr_t>(first) & -pageBytes();
  const std::size_t size = reinterpret_cast<std::uintptr_t>(last) + 1 - begin;
  if (size > pageBytes() && writes >= size / pageBytes() * WritesPerPage)
    systemCall(SYS_madvise, begin, size, PopulateWrite);
}

void *mapFile(int descriptor, std::uint64_t offset, std::size_t size) {
  return map(nullptr, size, MAP_SHARED, descriptor, offset);
}

void *extendFileMapping(void *page, std::size_t size) {
  systemCall(SYS_munlock, page, pageBytes());
  return remapPages(page, pageBytes(), size);
}

void detachFromFile(void *mapping, std::size_t size) {
  map(mapping, size, Private | MAP_FIXED | MAP_NORESERVE, -1, 0);
}

} // namespace weft::platform
