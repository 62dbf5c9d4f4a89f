// The locks that tell who is still using a file; see common/format/BufferFile.h. A lock belongs to
// one opening of the file, and lasts until its last descriptor and its last mapping are gone.
#pragma once

#include "runtime/platform/SystemCall.h"

#include <fcntl.h>

namespace weft::writer {

inline void lockShared(int descriptor) {
  const struct flock whole{.l_type = F_RDLCK};
  platform::systemCall(SYS_fcntl, descriptor, F_OFD_SETLK, &whole);
}

inline bool isLockedByOthers(int descriptor) {
  struct flock whole{.l_type = F_WRLCK};
  return platform::systemCall(SYS_fcntl, descriptor, F_OFD_GETLK, &whole) == 0 &&
         whole.l_type != F_UNLCK;
}

inline void unlock(int descriptor) {
  const struct flock whole{.l_type = F_UNLCK};
  platform::systemCall(SYS_fcntl, descriptor, F_OFD_SETLK, &whole);
}

// False if the file system has no locks.
inline bool awaitOthersLocks(int descriptor) {
  const struct flock whole{.l_type = F_WRLCK};
  long result = -EINTR;
  while (result == -EINTR)
    result = platform::systemCall(SYS_fcntl, descriptor, F_OFD_SETLKW, &whole);
  unlock(descriptor);
  return result == 0;
}

} // namespace weft::writer
