// The files of the binaries that samples fall in. A library may be unloaded, rebuilt or deleted before
// the profile is made, so its file is kept from the moment when it is first seen.
#pragma once

#include <climits>
#include <cstdint>
#include <span>
#include <string_view>

#include <sys/stat.h>

namespace weft::sample {

struct SampledFile {
  char path[PATH_MAX];
  bool isProgram;
  std::size_t build; // a hash of its headers and its build ID
  // Empty if no file of that build could be read.
  std::string_view bytes;
  // Zero unless `bytes` is a mapping, which would show later writes to the file.
  struct stat mapped;

  bool wasOverwritten() const;
};

// A file and a link-time address in it, which stay right wherever and whenever the file is loaded.
using Place = std::uint64_t;
constexpr unsigned AddressBits = 48;
// Outside every binary, as generated code is.
constexpr Place UnknownPlace = 1;

// Null for UnknownPlace.
const SampledFile *fileOf(Place place);
inline std::uint64_t addressOf(Place place) { return place & ((Place{1} << AddressBits) - 1); }

// Keeps the files of the binaries that are loaded now. Call it before sampling starts.
void keepLoadedFiles();
// Turns the addresses of this thread's open calls into places, and leaves zeros alone. It is safe in
// a signal handler, on one thread at a time.
void findPlaces(std::span<Place> addresses);

} // namespace weft::sample
