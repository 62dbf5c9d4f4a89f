#include "runtime/platform/SideFiles.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/SystemCall.h"

#include <fcntl.h>

namespace weft::platform {

int openAside(const char *path, bool mayCreate) {
  const int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_LARGEFILE;
  const auto low = static_cast<int>(
      systemCall(SYS_openat, AT_FDCWD, path, flags | (mayCreate ? O_CREAT : 0), 0600));
  if (low < 0)
    return low;
  // The kernel's table grows to hold the highest number, so it stays below the usual limit.
  const long ceiling = std::min(sysconf(_SC_OPEN_MAX), 1024L);
  const auto high =
      static_cast<int>(systemCall(SYS_fcntl, low, F_DUPFD_CLOEXEC, ceiling - ceiling / 16));
  if (high < 0)
    return low;
  closeFile(low);
  return high;
}

} // namespace weft::platform
