// What the dynamic loader knows of the binaries in this process.
//
// Nothing here allocates, makes a system call or takes the loader's lock, so it all works in a
// signal handler and in a forked child. Without that lock, the loader's list can be walked only
// where no dlclose can free its entries:
//
//   - all of it, in a process with one thread that is not in the middle of dlopen or dlclose,
//     with glibc 2.35 or later
//   - all of it, in a constructor that dlopen runs, since dlopen holds the lock
//   - otherwise only the binaries that came with the program, which are never unloaded
#pragma once

#include <cstdint>
#include <link.h>
#include <span>

namespace weft::platform {

// The binary must stay loaded meanwhile. It has no segments if BinaryLookup.h finds none there.
dl_phdr_info binaryAt(const void *address);

inline auto segmentsOf(const dl_phdr_info &binary) {
  return std::span(binary.dlpi_phdr, binary.dlpi_phnum);
}

// Empty for the main program, and null if no binary is there.
const char *pathOfBinaryAt(const void *address);

using BinaryVisitor = bool (*)(const dl_phdr_info &, void *argument);
void visitBinaries(BinaryVisitor visit, void *argument);

// Visits the binaries that can be listed, in the order of loading, while `visit` returns true.
template <class Visit> void forEachBinary(Visit visit) {
  visitBinaries([](const dl_phdr_info &binary,
                   void *visit) -> bool { return (*static_cast<Visit *>(visit))(binary); },
                &visit);
}

// Passes over most of the binaries that an earlier call visited. False if some could not be listed.
// It serves one caller, on one thread at a time.
bool visitNewBinaries(void (*visit)(const dl_phdr_info &));

// Of those that can be listed.
std::size_t countLoadedBinaries();
// With the woven ones that have been unloaded since.
std::uint64_t countLoads();

// Says that this thread is in the constructor of the woven binary that holds `address`. That
// binary's destructor must have an InDestructor.
class InConstructor {
public:
  explicit InConstructor(const void *address);
  InConstructor(const InConstructor &) = delete;
  InConstructor &operator=(const InConstructor &) = delete;
  ~InConstructor();

private:
  const void *outer_;
};

class InDestructor {
public:
  explicit InDestructor(const void *address);
  InDestructor(const InDestructor &) = delete;
  InDestructor &operator=(const InDestructor &) = delete;
  ~InDestructor();

private:
  const link_map *map_;
};

} // namespace weft::platform
