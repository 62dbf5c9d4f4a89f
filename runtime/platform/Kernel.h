// The numbers of system calls and flags that old headers lack, or that differ on a 32-bit CPU.
#pragma once

#include <cstdint>
#include <sys/syscall.h>

// Since Linux 5.1, a new call has one number on every CPU.
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

namespace weft::platform {

constexpr unsigned CloseRangeUnshare = 2; // CLOSE_RANGE_UNSHARE
constexpr int PopulateWrite = 23;         // MADV_POPULATE_WRITE

// What the plain names stand for on a 32-bit CPU is too narrow for a date, a file or a user.
#if defined(__LP64__)
constexpr long GetTimeCall = SYS_clock_gettime, TruncateCall = SYS_ftruncate;
constexpr long GetUserCall = SYS_geteuid;
#else
constexpr long GetTimeCall = 403, TruncateCall = SYS_ftruncate64;
constexpr long GetUserCall = SYS_geteuid32;
#endif

// The result of GetTimeCall.
struct KernelTime {
  std::int64_t seconds, nanoseconds;
};

} // namespace weft::platform
