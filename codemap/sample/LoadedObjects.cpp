#include "codemap/sample/LoadedObjects.h"

#include <weft/code.h>

#include <algorithm>
#include <atomic>
#include <span>

#include <dlfcn.h>
#include <sys/auxv.h>

extern "C" [[gnu::weak, gnu::visibility("default")]] int
glibcFindObject(const void *, weft::sample::LoadedObject *) asm("_dl_find_object");

namespace weft::sample {
namespace {

// Signal handlers read these while the loader's thread changes them. `end` is stored last and cleared
// first, so an entry whose `end` has not changed is whole.
struct Entry {
  std::atomic<const char *> begin, end;
  std::atomic<const link_map *> map;
};

Entry entries[4096];
std::atomic<std::size_t> entryCount;
// If events are late, an entry could outlast its library, so only the first binaries are entered.
bool isLate, takesLibraries = true;

void add(std::uintptr_t start, std::size_t size) {
  Dl_info info;
  void *map = nullptr;
  if (!dladdr1(reinterpret_cast<void *>(start), &info, &map, RTLD_DL_LINKMAP))
    return;
  Entry *const end = entries + entryCount;
  if (std::any_of(entries, end, [&](const Entry &each) { return each.end && each.map == map; }))
    return;
  Entry *const entry = std::find_if(entries, end, [](const Entry &each) { return !each.end; });
  if (entry == std::end(entries))
    return;
  entry->map = static_cast<const link_map *>(map);
  entry->begin = static_cast<const char *>(info.dli_fbase);
  entry->end = reinterpret_cast<const char *>(start + size);
  entryCount += entry == end;
}

// The kernel's own library has no file, and its first segment is all of it.
void addVdso() {
  if (const std::uintptr_t start = getauxval(AT_SYSINFO_EHDR)) {
    const auto &header = *reinterpret_cast<const ElfW(Ehdr) *>(start);
    add(start, reinterpret_cast<const ElfW(Phdr) *>(start + header.e_phoff)->p_memsz);
  }
}

void onLoad(const weft_code_binary *binary, void * /*unused*/) {
  if (takesLibraries)
    add(binary->start, binary->size);
}

void onUnload(const weft_code_binary *binary, void * /*unused*/) {
  for (Entry &entry : std::span(entries, entryCount))
    if (entry.end == reinterpret_cast<const char *>(binary->start + binary->size))
      entry.end = nullptr;
}

} // namespace

void watchLoadedObjects() {
  if (glibcFindObject)
    return;
  addVdso();
  const weft_code_listener listener{
      .binary_loaded = onLoad,
      .binary_unloaded = onUnload,
      .problem = [](const weft_code_binary *binary, const char *, void *) { isLate |= !binary; }};
  weft_code_subscribe(&listener, nullptr);
  takesLibraries = !isLate;
}

bool findObject(const void *address, LoadedObject &found) {
  if (glibcFindObject)
    return glibcFindObject(address, &found) == 0;
  // A library may lie in a gap of the loader's or the program's, so the one that starts last wins.
  found = {};
  for (const Entry &entry : std::span(entries, entryCount)) {
    const char *const end = entry.end, *const begin = entry.begin;
    const link_map *const map = entry.map;
    if (address >= begin && address < end && begin > found.begin && entry.end == end)
      found = {.begin = begin, .end = end, .map = map};
  }
  return found.map != nullptr;
}

} // namespace weft::sample
