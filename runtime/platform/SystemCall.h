// The runtime calls the kernel directly. The C library's wrappers are cancellation points, and the
// program or a sanitizer may have replaced them.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <sys/syscall.h>
#include <type_traits>
#include <unistd.h>

namespace weft::platform {

template <class T> long asRegister(T value) {
  if constexpr (std::is_null_pointer_v<T>)
    return 0;
  else if constexpr (std::is_pointer_v<T>)
    return reinterpret_cast<long>(value);
  else
    return static_cast<long>(value);
}

// Returns the result, or minus the error number. errno keeps its value.
template <class... Arguments> long systemCall(long number, Arguments... arguments) {
  const long words[6] = {asRegister(arguments)...};
#if defined(__x86_64__)
  register long fourth asm("r10") = words[3];
  register long fifth asm("r8") = words[4];
  register long sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long call asm("x8") = number;
  register long first asm("x0") = words[0];
  register long second asm("x1") = words[1];
  register long third asm("x2") = words[2];
  register long fourth asm("x3") = words[3];
  register long fifth asm("x4") = words[4];
  register long sixth asm("x5") = words[5];
  asm volatile("svc 0"
               : "+r"(first)
               : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "memory");
  return first;
#else
  const int saved = errno;
  long result = syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  if (result == -1)
    result = -errno;
  errno = saved;
  return result;
#endif
}

// For a call whose result is a descriptor, a process or zero.
template <class... Arguments> int intCall(long number, Arguments... arguments) {
  return static_cast<int>(systemCall(number, arguments...));
}

// Repeats a read or a write until all `size` bytes are done. Returns zero, or minus the error
// number.
template <class Transfer> int transferAll(std::size_t size, Transfer transfer) {
  for (std::size_t done = 0; done < size;) {
    const long count = transfer(done);
    if (count <= 0 && count != -EINTR)
      return count == 0 ? -EIO : static_cast<int>(count);
    done += std::max(count, 0L);
  }
  return 0;
}

} // namespace weft::platform
