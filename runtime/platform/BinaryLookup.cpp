#include "runtime/platform/BinaryLookup.h"

#include "runtime/platform/Exports.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Stacks.h"

#include <algorithm>
#include <atomic>
#include <sys/auxv.h>

namespace weft::platform {
namespace {

using Address = std::uintptr_t;

// Look-ups read these while other threads' constructors and destructors change them. `end` is stored
// last and cleared first, so an entry whose `end` has not changed is whole.
struct Entry {
  std::atomic<const link_map *> map; // not null while the entry is taken
  std::atomic<Address> begin, end;
  std::atomic<bool> isPermanent;
};

struct Table {
  Entry entries[512];
  std::atomic<std::size_t> used;
  std::atomic<Table *> next;
};

constinit Table firstTable{};
constinit link_map staticProgram{};

Mapped extentOf(const link_map &map) {
  const dl_phdr_info image = imageOf(map);
  const ExportTable table = exportTableOf(image);
  return image.dlpi_phnum != 0 ? Mapped{&map, table.begin, table.end} : Mapped{};
}

// The kernel leaves the gaps in the program and in the loader unmapped, so a library may lie there.
bool hasSegmentAt(const Mapped &binary, Address address) {
  const dl_phdr_info image = imageOf(binary);
  return std::any_of(image.dlpi_phdr, image.dlpi_phdr + image.dlpi_phnum, [&](const auto &segment) {
    return segment.p_type == PT_LOAD &&
           address - (image.dlpi_addr + segment.p_vaddr) < segment.p_memsz;
  });
}

void insert(const Mapped &binary, bool isPermanent) {
  for (Table *table = &firstTable; table && binary.map; table = table->next) {
    for (std::size_t index = 0; index < std::size(table->entries); ++index) {
      Entry &entry = table->entries[index];
      if (const link_map *none = nullptr;
          entry.map || !entry.map.compare_exchange_strong(none, binary.map))
        continue;
      for (std::size_t used = table->used;
           used <= index && !table->used.compare_exchange_weak(used, index + 1);) {
      }
      entry.isPermanent = isPermanent;
      entry.begin = binary.begin;
      entry.end = binary.end;
      return;
    }
    if (Table *none = nullptr; !table->next)
      table->next.compare_exchange_strong(none, static_cast<Table *>(mapPages(sizeof(Table))));
  }
}

template <class Test> Entry *findEntry(Test test) {
  for (Table *table = &firstTable; table; table = table->next)
    for (Entry &entry : std::span(table->entries, table->used))
      if (test(entry))
        return &entry;
  return nullptr;
}

Mapped lookUpInTable(Address address) {
  Mapped found;
  const auto holdsAddress = [&](const Entry &entry) {
    found.end = entry.end;
    found.begin = entry.begin;
    found.map = entry.map;
    return address < found.end && address >= found.begin && entry.end == found.end &&
           hasSegmentAt(found, address);
  };
  return findEntry(holdsAddress) ? found : Mapped{};
}

// Threads that race here enter the same binaries twice, which does no harm.
void rememberProgramsBinaries() {
  static constinit std::atomic<bool> isDone;
  if (isDone)
    return;
  const link_map *const last = lastWithProgram();
  for (const link_map *map = programMap(); map; map = map == last ? nullptr : map->l_next)
    insert(extentOf(*map), /*isPermanent=*/true);
  isDone = true;
}

// The list is safe to walk as far as a binary whose constructor is running.
Mapped searchList(const link_map *map, Address address) {
  for (; map; map = map->l_next)
    if (const Mapped binary = map->l_addr <= address ? extentOf(*map) : Mapped{};
        hasSegmentAt(binary, address))
      return binary;
  return {};
}

dl_phdr_info withHeaders(const link_map &map, Address begin, std::size_t size) {
  dl_phdr_info image{.dlpi_addr = map.l_addr, .dlpi_name = map.l_name};
  const auto &header = *reinterpret_cast<const ElfW(Ehdr) *>(begin);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
      header.e_phoff + header.e_phnum * sizeof(ElfW(Phdr)) <= size) {
    image.dlpi_phdr = reinterpret_cast<const ElfW(Phdr) *>(begin + header.e_phoff);
    image.dlpi_phnum = header.e_phnum;
  }
  return image;
}

// The list does not say where a library starts. Nearly all are linked at address zero, which a table
// below the lowest address that Linux maps proves. In others the tables follow the headers.
Address findHeaders(const link_map &map) {
  constexpr Address LowestMapped = 64 << 10;
  const auto dynamic = reinterpret_cast<Address>(map.l_ld);
  const ExportTable table{.begin = map.l_addr, .bias = map.l_addr, .dynamicSection = map.l_ld};
  Address lowest = dynamic;
  for (const long tag : {DT_HASH, DT_GNU_HASH, DT_SYMTAB, DT_STRTAB, DT_VERSYM})
    if (const void *const start = table.address(tag))
      lowest = std::min(lowest, reinterpret_cast<Address>(start));
  return lowest - map.l_addr < LowestMapped ||
                 readableDownTo(map.l_addr, map.l_addr + 1) == map.l_addr
             ? map.l_addr
             : lowest & -pageBytes();
}

bool isNamed(const link_map &map, const char *needed) {
  const char *const slash = std::strrchr(map.l_name, '/');
  return std::strcmp(map.l_name, needed) == 0 || (slash && std::strcmp(slash + 1, needed) == 0);
}

bool hasSoname(const link_map &map, const char *needed) {
  const ExportTable table = exportTableOf(imageOf(map));
  const std::uintptr_t soname = table.number(DT_SONAME);
  return soname != 0 && std::strcmp(table.names + soname, needed) == 0;
}

// An unwoven plugin may bring the runtime and use its API.
[[gnu::constructor(101)]] void rememberOwnBinary() { rememberMapped(nullptr); }

} // namespace

Mapped lookUpBinary(const void *address) {
  if (loaderFindsBinaries())
    return askLoader(address);
  rememberProgramsBinaries();
  return lookUpInTable(reinterpret_cast<Address>(address));
}

const link_map *programMap() {
  if (loaderFindsBinaries())
    return askLoader(reinterpret_cast<void *>(getauxval(AT_ENTRY))).map;
  const link_map *const first = firstLinkMap();
  return first ? first : &staticProgram;
}

dl_phdr_info imageOf(const link_map &map) {
  if (&map == programMap())
    return programImage();
  if (!map.l_ld)
    return {};
  return loaderFindsBinaries() ? imageOf(askLoader(map.l_ld))
                               : withHeaders(map, findHeaders(map), pageBytes());
}

// The program's range may be that of one segment only.
dl_phdr_info imageOf(const Mapped &binary) {
  if (!binary.map)
    return {};
  return binary.map == programMap()
             ? programImage()
             : withHeaders(*binary.map, binary.begin, binary.end - binary.begin);
}

// The search for a needed binary stops at it, and so stays among those that are needed.
const link_map *lastNeeded(const link_map *first, const link_map *last) {
  const link_map *head = first;
  while (head->l_prev)
    head = head->l_prev;
  for (const link_map *map = first; map; map = map == last ? nullptr : map->l_next) {
    const char *const names = exportTableOf(imageOf(*map)).names;
    for (const ElfW(Dyn) *entry = map->l_ld; entry && names && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag != DT_NEEDED)
        continue;
      const char *const needed = names + entry->d_un.d_val;
      if (std::strncmp(needed, "libc.", 5) == 0 && !LoaderLocksConstructors)
        continue; // musl is its own loader, and is listed under that name
      const link_map *found = head;
      while (found != last && !isNamed(*found, needed))
        found = found->l_next;
      if (isNamed(*found, needed))
        continue;
      bool isNew = false;
      for (found = head; found && !isNamed(*found, needed) && !hasSoname(*found, needed);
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
  if (const link_map *const first = last.load(std::memory_order_relaxed) ? nullptr : programMap()) {
    const link_map *const musl =
        LoaderLocksConstructors
            ? nullptr
            : searchList(first, reinterpret_cast<Address>(addressInCLibrary())).map;
    last.store(lastNeeded(first, musl ? musl : first), std::memory_order_relaxed);
  }
  return last.load(std::memory_order_relaxed);
}

void rememberMapped(const void *address) {
  if (loaderFindsBinaries())
    return;
  for (const void *const each :
       {reinterpret_cast<const void *>(rememberMapped), addressInCLibrary(), address}) {
    if (!each || lookUpBinary(each).map)
      continue;
    const link_map *first = lookUpBinary(reinterpret_cast<const void *>(rememberMapped)).map;
    if (!first && !(first = searchList(programMap(), reinterpret_cast<Address>(each)).map))
      first = ownLinkMapInOtherNamespace();
    while (first && first->l_prev)
      first = first->l_prev;
    // musl never unloads a library.
    insert(searchList(first, reinterpret_cast<Address>(each)),
           each != address || !LoaderLocksConstructors);
  }
}

void forgetMapped(const link_map *map) {
  // Once exit has reached the program's destructors, glibc unmaps nothing that is loaded.
  const bool isExiting = map == programMap();
  findEntry([&](Entry &entry) {
    if (isExiting && entry.end != 0)
      entry.isPermanent = true;
    if (entry.map == map && !entry.isPermanent) {
      entry.end = 0;
      entry.map = nullptr;
    }
    return false;
  });
}

} // namespace weft::platform
