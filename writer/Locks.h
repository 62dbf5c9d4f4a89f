// The locks that tell who is still using a file; see common/format/BufferFile.h. A lock belongs to
// one opening of the file, and lasts until its last descriptor and its last mapping are gone.
#pragma once

#include "runtime/platform/SystemCall.h"

#include <fcntl.h>
#include <sys/file.h>

namespace weft::writer {

// False if another opening's lock is in the way, or the file system has no locks.
inline bool lockFile(int descriptor, int how) {
  long result = -EINTR;
  while (result == -EINTR)
    result = platform::systemCall(SYS_flock, descriptor, how);
  return result == 0;
}

} // namespace weft::writer
