// The runtime calls the kernel directly. The C library's wrappers are cancellation points, and the
// program or a sanitizer may have replaced them.
#pragma once

#include <cerrno>
#include <sys/syscall.h>
#include <unistd.h>

namespace weft::platform {

// Returns the result, or minus the error number. errno keeps its value.
template <class... Arguments> long systemCall(long number, Arguments... arguments) {
  const int saved = errno;
  long result = syscall(number, arguments...);
  if (result == -1)
    result = -errno;
  errno = saved;
  return result;
}

} // namespace weft::platform
