#include "codemap/sample/SampledFiles.h"

#include "codemap/sample/LoadedObjects.h"
#include "common/profile/BuildHash.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <utility>

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace weft::sample {
namespace {

using profile::buildOfFile;
using profile::Segments;

constexpr std::size_t MaxFiles = 4096;
// A plugin's file is often overwritten once it is unloaded, so a small one is copied, not mapped.
constexpr std::size_t LargestCopy = 32 << 20;

// Pages that are never touched take no memory.
SampledFile files[MaxFiles];
std::size_t keys[MaxFiles]; // of the loader's name and the build
// Raised once the file is complete, for the thread that makes the profile and for forked children.
std::atomic<std::size_t> fileCount;
std::size_t roomForCopies; // none until sampling starts

struct Loaded {
  explicit Loaded(const LoadedObject &found)
      : map(*found.map), image(found.begin, found.end),
        segments(*map.l_name ? profile::segmentsIn(image)
                             : Segments(reinterpret_cast<const ElfW(Phdr) *>(getauxval(AT_PHDR)),
                                        getauxval(AT_PHNUM))),
        build(profile::buildOfLoaded(segments, map.l_addr)) {}

  const link_map &map;
  std::string_view image;
  Segments segments;
  std::size_t build;
};

// The C library's functions for files are cancellation points, so these call the kernel.
bool readAll(long descriptor, char *to, std::size_t size) {
  for (long count; size != 0; to += count, size -= count)
    if ((count = syscall(SYS_read, descriptor, to, size)) <= 0)
      return false;
  return true;
}

bool keepBytes(SampledFile &file, const char *path, const Loaded &loaded) {
  const long descriptor = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return false;
  struct stat status{};
  fstat(static_cast<int>(descriptor), &status);
  const auto size = static_cast<std::size_t>(status.st_size);
  const bool copies = size <= std::min(LargestCopy, roomForCopies);
  void *const memory =
      copies ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
             : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, static_cast<int>(descriptor), 0);
  const std::string_view bytes(static_cast<char *>(memory), size);
  const bool fits = memory != MAP_FAILED &&
                    (!copies || readAll(descriptor, static_cast<char *>(memory), size)) &&
                    buildOfFile(bytes) == loaded.build;
  syscall(SYS_close, descriptor);
  if (!fits) {
    if (memory != MAP_FAILED)
      munmap(memory, size);
    return false;
  }
  file.bytes = bytes;
  if (copies)
    roomForCopies -= size;
  else
    file.mapped = status;
  return true;
}

bool readLink(const char *link, SampledFile &file) {
  const ssize_t size = readlink(link, file.path, sizeof file.path - 1);
  if (size > 0)
    file.path[size] = '\0';
  return size > 0;
}

// The kernel's name for the file, which does not depend on the current folder.
bool findMappedPath(const Loaded &loaded, SampledFile &file) {
  const auto first = std::ranges::find(loaded.segments, PT_LOAD, &ElfW(Phdr)::p_type);
  if (first == loaded.segments.end())
    return false;
  const std::uintptr_t page = getauxval(AT_PAGESZ), start = loaded.map.l_addr + first->p_vaddr;
  char link[64] = "/proc/self/map_files/";
  char *next = std::to_chars(link + std::strlen(link), std::end(link), start & -page, 16).ptr;
  *next++ = '-';
  std::to_chars(next, std::end(link), (start + first->p_filesz + page - 1) & -page, 16);
  return readLink(link, file);
}

void keep(SampledFile &file, const Loaded &loaded) {
  constexpr char OwnProgram[] = "/proc/self/exe";
  const char *const name = loaded.map.l_name;
  file.isProgram = *name == '\0';
  file.build = loaded.build;
  file.bytes = {};
  file.mapped = {};
  if (*name != '/' && findMappedPath(loaded, file) && keepBytes(file, file.path, loaded))
    return;
  *std::copy_n(name, strnlen(name, sizeof file.path - 1), file.path) = '\0';
  if (reinterpret_cast<std::uintptr_t>(loaded.image.data()) == getauxval(AT_SYSINFO_EHDR)) {
    file.bytes = profile::wholeVdso(loaded.image.data());
    return;
  }
  if (file.isProgram)
    readLink(OwnProgram, file);
  keepBytes(file, file.isProgram ? OwnProgram : name, loaded);
}

// Counted from 1. Zero if there is no room.
std::size_t numberOf(const LoadedObject &found) {
  const Loaded loaded(found);
  const std::size_t key = profile::mixHash(loaded.build, loaded.map.l_name);
  const std::size_t count = fileCount;
  const std::size_t index = std::find(keys, keys + count, key) - keys;
  if (index == MaxFiles)
    return 0;
  if (index == count) {
    keep(files[index], loaded);
    keys[index] = key;
    ++fileCount;
  }
  return index + 1;
}

} // namespace

bool SampledFile::wasOverwritten() const {
  struct stat now{};
  return mapped.st_ino != 0 && stat(path, &now) == 0 && now.st_dev == mapped.st_dev &&
         now.st_ino == mapped.st_ino &&
         (now.st_size != mapped.st_size || buildOfFile(bytes) != build);
}

const SampledFile *fileOf(Place place) {
  const std::size_t number = place >> AddressBits;
  return number != 0 ? &files[number - 1] : nullptr;
}

void keepLoadedFiles() {
  watchLoadedObjects();
  dl_iterate_phdr(
      [](dl_phdr_info *binary, std::size_t, void *) {
        if (LoadedObject found; findObject(binary->dlpi_phdr, found))
          numberOf(found);
        return 0;
      },
      nullptr);
  roomForCopies = 8 * LargestCopy;
}

void findPlaces(std::span<Place> addresses) {
  const link_map *latest = nullptr;
  Place number = 0;
  for (Place &address : addresses) {
    if (address == 0)
      continue;
    LoadedObject found;
    if (!findObject(reinterpret_cast<void *>(address), found)) {
      address = UnknownPlace;
      continue;
    }
    if (std::exchange(latest, found.map) != found.map)
      number = numberOf(found);
    address =
        number != 0 ? number << AddressBits | addressOf(address - latest->l_addr) : UnknownPlace;
  }
}

} // namespace weft::sample
