#include "runtime/platform/Patching.h"

#include "runtime/platform/Loader.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/SystemCall.h"

#include <linux/membarrier.h>
#include <sys/auxv.h>
#include <sys/mman.h>

namespace weft::platform {
namespace {

using ProgramHeader = ElfW(Phdr);

#if defined(__aarch64__)

using Instruction = std::uint32_t;
constexpr Instruction Nop = 0xD503201F;

Instruction jumpBack(unsigned distance) { return 0x14000000 | (-distance >> 2 & 0x3FFFFFF); }

// The loader guards a binary's branch targets if its notes ask for that, and so must we.
int extraProtection(const dl_phdr_info &binary, const ProgramHeader &header) {
  if (header.p_type != PT_GNU_PROPERTY || !(getauxval(AT_HWCAP2) & HWCAP2_BTI))
    return 0;
  const std::span words(reinterpret_cast<const std::uint32_t *>(binary.dlpi_addr + header.p_vaddr),
                        header.p_memsz / 4);
  // After the note's header and name, each property is a type, a size, and data padded to 8 bytes.
  for (std::size_t index = 4; index + 2 < words.size(); index += 2 + (words[index + 1] + 7) / 8 * 2)
    if (words[index] == GNU_PROPERTY_AARCH64_FEATURE_1_AND)
      return words[index + 2] & GNU_PROPERTY_AARCH64_FEATURE_1_BTI ? PROT_BTI : 0;
  return 0;
}

// Other cores may run the old instruction until they are made to fetch again.
void refetchOnAllCores() {
  systemCall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
  systemCall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}

#else // x86-64, the only other CPU with such gates

using Instruction = std::uint16_t;
constexpr Instruction Nop = 0x9066;

Instruction jumpBack(unsigned distance) {
  return static_cast<Instruction>(0xEB | -(distance + sizeof(Instruction)) << 8);
}

int extraProtection(const dl_phdr_info &, const ProgramHeader &) { return 0; }

// Its instruction caches are coherent, and both forms of the gate have the same length.
void refetchOnAllCores() {}

#endif

int protectionOf(const ProgramHeader &header) {
  return (header.p_flags & PF_R ? PROT_READ : 0) | (header.p_flags & PF_W ? PROT_WRITE : 0) |
         (header.p_flags & PF_X ? PROT_EXEC : 0);
}

int protect(char *first, char *last, int protection) {
  const std::uintptr_t begin = reinterpret_cast<std::uintptr_t>(first) & -pageBytes();
  const std::uintptr_t end = reinterpret_cast<std::uintptr_t>(last) + sizeof(Instruction);
  return static_cast<int>(systemCall(SYS_mprotect, begin, end - begin, protection));
}

} // namespace

CodeSegment codeSegmentAt(const void *address) {
  const dl_phdr_info binary = binaryAt(address);
  for (const ProgramHeader &header : segmentsOf(binary)) {
    const auto *const begin = reinterpret_cast<const char *>(binary.dlpi_addr + header.p_vaddr);
    CodeSegment segment{begin, begin + header.p_memsz, protectionOf(header)};
    if (header.p_type != PT_LOAD || !(header.p_flags & PF_X) ||
        !segment.holds(static_cast<const char *>(address)))
      continue;
    for (const ProgramHeader &other : segmentsOf(binary))
      segment.protection |= extraProtection(binary, other);
    return segment;
  }
  return {};
}

int beginPatching(const CodeSegment &segment, char *first, char *last) {
  return segment.holds(first) ? protect(first, last, segment.protection | PROT_READ | PROT_WRITE)
                              : -EFAULT;
}

void endPatching(const CodeSegment &segment, char *first, char *last) {
  protect(first, last, segment.protection);
  refetchOnAllCores();
}

bool switchGate(char *gate, unsigned distance, bool jumps) {
  auto *const instruction = reinterpret_cast<Instruction *>(gate);
  const Instruction jump = jumpBack(distance);
  if (*instruction != (jumps ? Nop : jump))
    return false;
  __atomic_store_n(instruction, jumps ? jump : Nop, __ATOMIC_RELEASE);
  __builtin___clear_cache(gate, gate + sizeof(Instruction));
  return true;
}

} // namespace weft::platform
