#include "codemap/process/Mappings.h"

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace weft::codemap {
namespace {

constexpr std::string_view DeletedMark = " (deleted)";

void addMapping(const char *line, std::vector<Mapping> &mappings) {
  Mapping mapping{};
  char access[5] = {};
  int pathStart = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel wrote these
  if (std::sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %" SCNu64 " %n", &mapping.range.start,
                  &mapping.range.end, access, &mapping.inode, &pathStart) != 4)
    return;
  // Another thread can change the mappings between two reads of the list.
  if (!mappings.empty())
    mapping.range.start = std::max(mapping.range.start, mappings.back().range.end);
  mapping.protection = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
                       (access[2] == 'x' ? PROT_EXEC : 0);
  mapping.path.assign(line + pathStart, std::strcspn(line + pathStart, "\n"));
  mapping.deleted = mapping.path.ends_with(DeletedMark);
  if (mapping.deleted)
    mapping.path.resize(mapping.path.size() - DeletedMark.size());
  if (!mapping.range.empty())
    mappings.push_back(std::move(mapping));
}

} // namespace

std::vector<Mapping> readMappings(std::uint64_t end) {
  std::vector<Mapping> mappings;
  // /proc/self is empty once the main thread has ended.
  std::FILE *list = std::fopen("/proc/thread-self/maps", "re");
  if (!list)
    return mappings;
  char *line = nullptr;
  for (std::size_t capacity = 0; getline(&line, &capacity, list) > 0;) {
    addMapping(line, mappings);
    if (!mappings.empty() && mappings.back().range.end >= end)
      break;
  }
  std::free(line);
  std::fclose(list);
  return mappings;
}

bool overwrite(std::span<const Mapping> mappings, void *target, const void *bytes,
               std::size_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(target);
  const Mapping *mapping = holding(mappings, address);
  if (!mapping) {
    errno = EFAULT;
    return false;
  }
  const std::size_t intoPage = address % getpagesize();
  char *const first = static_cast<char *>(target);
  if (mprotect(first - intoPage, intoPage + size, mapping->protection | PROT_WRITE) != 0)
    return false;
  std::memcpy(target, bytes, size);
  __builtin___clear_cache(first, first + size);
  mprotect(first - intoPage, intoPage + size, mapping->protection);
  return true;
}

} // namespace weft::codemap
