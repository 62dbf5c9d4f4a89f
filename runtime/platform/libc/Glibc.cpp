// CLibrary.h for glibc 2.28 and later.
#include "runtime/platform/CLibrary.h"

#if defined(__GLIBC__)

#include "runtime/platform/BinaryLookup.h"
#include "runtime/platform/Cpu.h"

#include <atomic>
#include <bit>
#include <csetjmp>
#include <cstring>
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <span>
#include <sys/auxv.h>

// The start of glibc's dl_find_object, and room for the rest.
struct FoundObject {
  std::uint64_t flags;
  std::uintptr_t begin, end;
  const link_map *map;
  std::uint64_t rest[12];
};

// Under names of their own, since only some versions of the headers declare them.
#define WEFT_IF_PRESENT extern "C" [[gnu::weak, gnu::visibility("default")]]
WEFT_IF_PRESENT int glibcFindObject(const void *, FoundObject *) asm("_dl_find_object"); // 2.35
WEFT_IF_PRESENT volatile char glibcIsSingleThreaded asm("__libc_single_threaded");       // 2.32
WEFT_IF_PRESENT const char *glibcDescribeError(int errorNumber) asm("strerrordesc_np");  // 2.32
WEFT_IF_PRESENT const char *const glibcErrorTexts[] asm("_sys_errlist");                 // before
WEFT_IF_PRESENT const int glibcErrorCount asm("_sys_nerr");

namespace weft::platform {
namespace {

// glibc scrambles the saved stack pointer with a secret. Comparing two buffers cancels the secret.
std::uintptr_t scrambledStackPointer(const void *buffer) {
  return std::rotr(static_cast<const std::uintptr_t *>(buffer)[JumpStackSlot], JumpRotation);
}

// It takes the argument that _setjmp does, since some CPUs push that on the stack.
[[gnu::noinline, gnu::used]] std::uintptr_t callersStackPointer(const void *buffer) {
  asm volatile("" : : "r"(buffer));
  return reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa());
}

[[gnu::noinline]] std::uintptr_t findJumpSecret() {
  std::jmp_buf own;
  _setjmp(own);
  return scrambledStackPointer(own) ^ callersStackPointer(own);
}

} // namespace

const void *addressInCLibrary() { return gnu_get_libc_version(); }

bool isKnownSingleThreaded() { return &glibcIsSingleThreaded && glibcIsSingleThreaded; }

const char *errorText(int errorNumber) {
  const char *text = nullptr;
  if (glibcDescribeError)
    text = glibcDescribeError(errorNumber);
  else if (!&glibcErrorCount) // a static executable has only what is asked for by a strong name
    text = std::strerror(errorNumber);
  else if (errorNumber >= 0 && errorNumber < glibcErrorCount)
    text = glibcErrorTexts[errorNumber];
  return text ? text : "unknown error";
}

std::uintptr_t jumpTarget(const void *buffer) {
  static constinit std::atomic<std::uintptr_t> secret;
  if (secret.load(std::memory_order_relaxed) == 0)
    secret.store(findJumpSecret(), std::memory_order_relaxed);
  return scrambledStackPointer(buffer) ^ secret.load(std::memory_order_relaxed);
}

void *loadLibrary(const char *file, const char *&reason) {
  // Naming it in the code would make glibc warn at every static link.
  auto *const load = reinterpret_cast<decltype(&dlmopen)>(dlsym(RTLD_DEFAULT, "dlmopen"));
  reason = "a program that is linked with -static cannot load libraries";
  if (!load)
    return nullptr;
  // Sanitizers wrap dlopen, which then follows the wrapper's run path instead of the runtime's.
  Lmid_t ownNamespace = LM_ID_BASE;
  if (const link_map *const own = lookUpBinary(reinterpret_cast<const void *>(loadLibrary)).map)
    dlinfo(const_cast<link_map *>(own), RTLD_DI_LMID, &ownNamespace);
  void *const library = load(ownNamespace, file, RTLD_NOW | RTLD_NODELETE);
  reason = library ? nullptr : dlerror();
  return library;
}

bool loaderFindsBinaries() { return glibcFindObject != nullptr; }

Mapped askLoader(const void *address) {
  FoundObject found;
  return glibcFindObject(address, &found) == 0 ? Mapped{found.map, found.begin, found.end}
                                               : Mapped{};
}

dl_phdr_info programImage() {
  dl_phdr_info image{.dlpi_name = "",
                     .dlpi_phdr = reinterpret_cast<const ElfW(Phdr) *>(getauxval(AT_PHDR)),
                     .dlpi_phnum = static_cast<ElfW(Half)>(getauxval(AT_PHNUM))};
  // A static executable may have no PT_PHDR, but its headers follow the start of the file.
  const auto headers = reinterpret_cast<std::uintptr_t>(image.dlpi_phdr);
  for (const auto &segment : std::span(image.dlpi_phdr, image.dlpi_phnum)) {
    if (segment.p_type != PT_PHDR && segment.p_type != PT_LOAD)
      continue;
    image.dlpi_addr =
        headers - segment.p_vaddr - (segment.p_type == PT_LOAD ? sizeof(ElfW(Ehdr)) : 0);
    break;
  }
  return image;
}

const link_map *firstLinkMap() {
  const link_map *const first = _r_debug.r_map;
  return first && first->l_ld ? first : nullptr;
}

const link_map *ownLinkMapInOtherNamespace() {
  Dl_info unused;
  void *map = nullptr;
  dladdr1(reinterpret_cast<const void *>(ownLinkMapInOtherNamespace), &unused, &map,
          RTLD_DL_LINKMAP);
  return static_cast<const link_map *>(map);
}

bool loaderIsSettled() { return _r_debug.r_state == r_debug::RT_CONSISTENT; }

} // namespace weft::platform

#endif
