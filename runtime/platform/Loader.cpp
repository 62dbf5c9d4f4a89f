#include "runtime/platform/Loader.h"

#include <dlfcn.h>

namespace weft::platform {

const char *pathOfBinaryAt(const void *address) {
  dl_find_object found;
  const bool exists = _dl_find_object(const_cast<void *>(address), &found) == 0;
  return exists ? found.dlfo_link_map->l_name : nullptr;
}

std::size_t countLoadedBinaries() {
  std::size_t count = 0;
  forEachBinary([&](const dl_phdr_info &) {
    ++count;
    return true;
  });
  return count;
}

std::uint64_t countLoads() {
  std::uint64_t loads = 0;
  forEachBinary([&](const dl_phdr_info &binary) {
    loads = binary.dlpi_adds;
    return false;
  });
  return loads;
}

} // namespace weft::platform
