// Public structs grow at their end, so the headers pass the size that the caller was compiled with.
#pragma once

#include <algorithm>
#include <cstring>
#include <weft/weft.h>

namespace weft {

// Fields that the caller lacks are zero. It fails if the caller has set one that this version lacks.
template <class T>
bool readSized(T &to, const T *from, std::size_t size, const char *what, weft_error *error) {
  if (!from)
    return weft_fail(error, "%s is null", what);
  const auto *const bytes = reinterpret_cast<const char *>(from);
  const std::size_t known = std::min(size, sizeof to);
  to = {};
  std::memcpy(&to, bytes, known);
  return std::all_of(bytes + known, bytes + size, [](char byte) { return byte == 0; }) ||
         weft_fail(error, "%s uses a field of a later version of Weft; run with that libweft.so",
                   what);
}

// Fields that this version lacks become zero.
template <class T> void writeSized(T *to, std::size_t size, const T &from) {
  std::memset(to, 0, size);
  std::memcpy(to, &from, std::min(size, sizeof from));
}

} // namespace weft
