# Refuses a target that has no files in cpu/ and libc/, in one line and before anything is compiled.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_QUIET ON)
check_cxx_source_compiles([[
  #include <features.h>
  #if !__linux__ || !(__LP64__ && (__x86_64__ || __AARCH64EL__ || __riscv_flen) || __i386__)
  #error
  #elif __GLIBC__ && (__UCLIBC__ || __GLIBC__ == 2 && __GLIBC_MINOR__ < 28)
  #error
  #elif !__GLIBC__
  #include <bits/alltypes.h> // only musl has it
  #if !__x86_64__ && !__aarch64__
  #error
  #endif
  #endif
  int main() {}]] WEFT_TARGET_IS_SUPPORTED)
if(NOT WEFT_TARGET_IS_SUPPORTED)
  unset(WEFT_TARGET_IS_SUPPORTED CACHE)
  # The space keeps CMake from wrapping the line.
  message(FATAL_ERROR " Weft supports Linux with glibc 2.28 or later on x86_64, aarch64, riscv64 "
                      "and i686, and with musl on x86_64 and aarch64")
endif()
