// The runtime calls the kernel directly. The C library's wrappers are cancellation points, and the
// program or a sanitizer may have replaced them.
#pragma once

#include "runtime/platform/Cpu.h"
#include "runtime/platform/Kernel.h"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <type_traits>
#include <unistd.h>

namespace weft::platform {

template <class T> long asRegister(T value) {
  static_assert(sizeof(T) <= sizeof(long), "a 32-bit CPU needs two registers; see callWithOffset");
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
  return enterKernel(number, words);
}

// For a call whose last argument is a 64-bit place in a file, which is given here first.
template <class... Arguments>
long callWithOffset(long number, std::uint64_t offset, Arguments... arguments) {
  if constexpr (sizeof(long) == sizeof offset)
    return systemCall(number, arguments..., static_cast<long>(offset));
  else
    return systemCall(number, arguments..., static_cast<long>(offset),
                      static_cast<long>(offset >> 32));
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
