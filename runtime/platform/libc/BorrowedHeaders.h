// Lets the headers of a libstdc++ that was configured for glibc compile with musl's. The runtime uses
// only their templates. scripts/build-runtime includes this first.
#pragma once

#define __GLIBC_PREREQ(major, minor) 0
#define __locale_t locale_t

// <chrono> brings the streams, which name glibc's classes of characters.
enum {
  _ISupper,
  _ISlower,
  _ISalpha,
  _ISdigit,
  _ISxdigit,
  _ISspace,
  _ISprint,
  _IScntrl,
  _ISpunct,
  _ISblank
};

#include <bits/c++config.h>

#undef _GLIBCXX_USE_PTHREAD_COND_CLOCKWAIT
