#include "runtime/core/OnlyRuntime.h"

#include "runtime/platform/CLibrary.h"
#include "runtime/platform/Exports.h"
#include "runtime/platform/Loader.h"

#include <atomic>

// A program does not export its copy's symbols, so copies find each other by this ELF note. It holds
// the distance to the flag. Every version must keep both as they are.
extern "C" {
[[gnu::used]] constinit std::atomic<bool> weftHasClaim;
}
asm(R"(
  .pushsection .note.weft.runtime, "a", %note
  .balign 4
  .long 5, 4, 1
  .asciz "Weft"
  .balign 4
  .long weftHasClaim - .
  .popsection
)");

namespace weft {
namespace {

bool isClaim(const ElfW(Nhdr) & note, const char *name, const char *data) {
  constexpr char Name[] = "Weft";
  if (note.n_type != 1 || note.n_namesz != sizeof Name || std::strcmp(name, Name) != 0)
    return false;
  const auto *const flag = reinterpret_cast<const std::atomic<bool> *>(
      data + *reinterpret_cast<const std::int32_t *>(data));
  return flag != &weftHasClaim && *flag;
}

bool holdsClaim(const dl_phdr_info &binary, const ElfW(Phdr) & segment) {
  // Notes with a larger alignment have another layout, and a segment of their own.
  if (segment.p_type != PT_NOTE || segment.p_align > 4)
    return false;
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  const auto *next = reinterpret_cast<const char *>(binary.dlpi_addr + segment.p_vaddr);
  for (const char *const end = next + segment.p_memsz; next + sizeof(ElfW(Nhdr)) <= end;) {
    const auto &note = *reinterpret_cast<const ElfW(Nhdr) *>(next);
    const char *const name = next + sizeof note;
    const char *const data = name + padded(note.n_namesz);
    next = data + padded(note.n_descsz);
    if (next <= end && isClaim(note, name, data))
      return true;
  }
  return false;
}

// The C library and the program will hold pointers to this copy's code.
void stayLoaded(const char *path) {
  if (const char *reason = nullptr;
      *path && !(platform::exportTableAt(&weftHasClaim).number(DT_FLAGS_1) & DF_1_NODELETE))
    platform::loadLibrary(path, reason);
}

const char *nameOf(const char *path) { return *path ? path : "the program"; }

} // namespace

bool claimProcess(Message &error) {
  if (weftHasClaim)
    return true;
  const char *const ownPath = platform::pathOfBinaryAt(&weftHasClaim);
  stayLoaded(ownPath);
  const char *owner = nullptr;
  platform::forEachBinary([&](const dl_phdr_info &binary) {
    if (std::ranges::any_of(platform::segmentsOf(binary),
                            [&](const auto &segment) { return holdsClaim(binary, segment); }))
      owner = binary.dlpi_name;
    return !owner;
  });
  if (!owner)
    return weftHasClaim = true;
  return error.fail("code that uses the runtime in %s is not hooked, because the one in %s came "
                    "first; link with libweft.so instead of libweft.a",
                    nameOf(ownPath), nameOf(owner));
}

} // namespace weft
