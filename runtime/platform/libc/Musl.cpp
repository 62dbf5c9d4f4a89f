// CLibrary.h for musl, which has no macro to say that it is musl.
#include "runtime/platform/CLibrary.h"

#if !defined(__GLIBC__)

#include "runtime/platform/Cpu.h"
#include "runtime/platform/Exports.h"
#include "runtime/platform/Loader.h"

#include <clocale>
#include <cstring>
#include <dlfcn.h>

namespace weft::platform {

const void *addressInCLibrary() { return localeconv(); }

bool isKnownSingleThreaded() { return false; }

const char *errorText(int errorNumber) { return std::strerror(errorNumber); }

std::uintptr_t jumpTarget(const void *buffer) {
  return static_cast<const std::uintptr_t *>(buffer)[JumpStackSlot];
}

void *loadLibrary(const char *file, const char *&reason) {
  reason = "a program that is linked with -static cannot load libraries";
  if (!firstLinkMap())
    return nullptr;
  void *const library = dlopen(file, RTLD_NOW);
  reason = library ? nullptr : dlerror();
  return library;
}

bool loaderFindsBinaries() { return false; }

Mapped askLoader(const void * /*address*/) { return {}; }

// musl locks only to step from one binary to the next, and the program is the first. The auxiliary
// vector would describe the loader, if that was run as a command.
dl_phdr_info programImage() {
  dl_phdr_info image{};
  dl_iterate_phdr(
      [](dl_phdr_info *first, std::size_t, void *out) {
        *static_cast<dl_phdr_info *>(out) = {first->dlpi_addr, "", first->dlpi_phdr,
                                             first->dlpi_phnum};
        return 1;
      },
      &image);
  return image;
}

const link_map *firstLinkMap() {
  const auto *const debug =
      reinterpret_cast<const r_debug *>(exportTableOf(programImage()).number(DT_DEBUG));
  return debug ? debug->r_map : nullptr;
}

const link_map *ownLinkMapInOtherNamespace() { return nullptr; }

bool loaderIsSettled() { return false; }

} // namespace weft::platform

// Woven C code needs an unwinder. Where musl is added to a glibc system, the only one is the libgcc_eh.a
// that was built for glibc, which calls this. Such a program has no other use for the name.
#if defined(WEFT_BORROWED_UNWINDER)

#include <pthread.h>

// Its references to these are weak, and do not bring them into a static executable.
[[gnu::used]] static constexpr auto UnwindersLock = pthread_mutex_lock;
[[gnu::used]] static constexpr auto UnwindersUnlock = pthread_mutex_unlock;
[[gnu::used]] static constexpr auto UnwindersOnce = pthread_once;

struct FoundObject {
  std::uint64_t flags;
  std::uintptr_t begin, end;
  const link_map *map;
  std::uintptr_t unwindTable;
  std::uintptr_t sought; // in the first of glibc's reserved words
};

namespace {

int describeIfHolder(dl_phdr_info *binary, std::size_t /*size*/, void *pointer) {
  auto &found = *static_cast<FoundObject *>(pointer);
  const weft::platform::ExportTable table = weft::platform::exportTableOf(*binary);
  if (!table.holds(reinterpret_cast<const void *>(found.sought)))
    return 0;
  found = {.begin = table.begin, .end = table.end};
  for (const auto &segment : weft::platform::segmentsOf(*binary))
    if (segment.p_type == PT_GNU_EH_FRAME)
      found.unwindTable = binary->dlpi_addr + segment.p_vaddr;
  return 1;
}

} // namespace

extern "C" [[gnu::weak, gnu::visibility("default")]] int _dl_find_object(const void *address,
                                                                         FoundObject *found) {
  found->sought = reinterpret_cast<std::uintptr_t>(address);
  dl_phdr_info binary = weft::platform::binaryAt(address);
  const bool isFound = binary.dlpi_phnum != 0 ? describeIfHolder(&binary, 0, found)
                                              : dl_iterate_phdr(describeIfHolder, found);
  return isFound ? 0 : -1;
}

#endif
#endif
