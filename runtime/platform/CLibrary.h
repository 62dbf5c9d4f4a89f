// What differs between C libraries. Each has a file in libc/.
//
// One build must serve every later version of its library, so newer functions are weak references.
#pragma once

#include <cstdint>
#include <link.h>

namespace weft::platform {

#if defined(__GLIBC__)
#if __GLIBC__ == 2 && __GLIBC_MINOR__ < 28
#error "Weft's runtime supports these C libraries: glibc 2.28 or later, and musl"
#endif
// Whether dlopen holds the loader's lock while it runs constructors.
constexpr bool LoaderLocksConstructors = true;
// setuid waits for every thread to take this signal, and holds a lock meanwhile.
constexpr int ChangeUserSignal = 33;
#else
constexpr bool LoaderLocksConstructors = false;
constexpr int ChangeUserSignal = 34;
#endif

// Some address in the C library's own binary, whatever the program has replaced.
const void *addressInCLibrary();

// False if the process has threads, or if the C library does not tell.
bool isKnownSingleThreaded();

// Unlike strerror, this neither allocates nor loads a message catalogue.
const char *errorText(int errorNumber);

// The stack pointer that a longjmp to this buffer will restore.
std::uintptr_t jumpTarget(const void *buffer);

// For good, or null with the reason. A plain name is also sought beside the runtime.
void *loadLibrary(const char *file, const char *&reason);

// The rest is for BinaryLookup.h and Loader.h, and waits for no lock.

// A binary in the loader's list, and the addresses that it takes.
struct Mapped {
  const link_map *map = nullptr;
  std::uintptr_t begin = 0, end = 0;

  bool holds(std::uintptr_t address) const { return address - begin < end - begin; }
};

// Whether the loader can say which binary holds an address, as glibc's can since 2.35.
bool loaderFindsBinaries();
Mapped askLoader(const void *address);

// The program's headers, and what loading added to its addresses.
dl_phdr_info programImage();
// The start of the loader's list, or null in a static executable.
const link_map *firstLinkMap();
// The runtime's own entry, where dlmopen has put it in another list. It may take the loader's lock,
// so it is for constructors, whose thread holds that already.
const link_map *ownLinkMapInOtherNamespace();
// Whether no dlopen or dlclose is changing the list.
bool loaderIsSettled();

} // namespace weft::platform
