// Finds the binary that holds an address, from a signal handler. glibc does that since 2.35. On an
// older one, the code map's events keep a table up to date.
#pragma once

#include <cstdint>

#include <link.h>

namespace weft::sample {

// The start of glibc's dl_find_object, and room for the rest.
struct LoadedObject {
  std::uint64_t flags;
  const char *begin, *end;
  const link_map *map;
  std::uint64_t rest[12];
};

// Call it once, before findObject.
void watchLoadedObjects();
// The binary must stay loaded meanwhile.
bool findObject(const void *address, LoadedObject &found);

} // namespace weft::sample
