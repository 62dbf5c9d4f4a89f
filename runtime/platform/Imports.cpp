#include "runtime/platform/Imports.h"

#include "runtime/platform/Exports.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/SystemCall.h"

#include <algorithm>
#include <sys/mman.h>

namespace weft::platform {

#if defined(__x86_64__) || defined(__aarch64__)

namespace {

#if defined(__x86_64__)
constexpr unsigned CallSlot = R_X86_64_JUMP_SLOT;
constexpr unsigned AddressSlot = R_X86_64_GLOB_DAT;
#else
constexpr unsigned CallSlot = R_AARCH64_JUMP_SLOT;
constexpr unsigned AddressSlot = R_AARCH64_GLOB_DAT;
#endif

class Importer {
public:
  explicit Importer(const dl_phdr_info &binary) : binary_(binary), table_(exportTableOf(binary)) {}

  void redirect(std::span<const Redirection> redirections) const {
    // Relative relocations come first, and are most of them.
    const auto eager = relocations(DT_RELA, DT_RELASZ);
    const std::size_t relative = std::min<std::size_t>(table_.number(DT_RELACOUNT), eager.size());
    for (const auto list : {eager.subspan(relative), relocations(DT_JMPREL, DT_PLTRELSZ)})
      for (const Elf64_Rela &relocation : list)
        if (const char *const name = importedBy(relocation))
          for (const Redirection &redirection : redirections)
            if (name[0] == redirection.symbol[0] && std::strcmp(name, redirection.symbol) == 0)
              rewrite(relocation, redirection);
  }

private:
  std::span<const Elf64_Rela> relocations(int startTag, int sizeTag) const {
    return {static_cast<const Elf64_Rela *>(table_.address(startTag)),
            table_.number(sizeTag) / sizeof(Elf64_Rela)};
  }

  // A symbol with a value is defined here, or its slot stands for the function in the whole process.
  const char *importedBy(const Elf64_Rela &relocation) const {
    const unsigned type = ELF64_R_TYPE(relocation.r_info);
    if (type != CallSlot && type != AddressSlot)
      return nullptr;
    const auto &symbol =
        static_cast<const Elf64_Sym *>(table_.symbols)[ELF64_R_SYM(relocation.r_info)];
    return symbol.st_value == 0 ? table_.names + symbol.st_name : nullptr;
  }

  // The loader protects the whole pages of this segment.
  bool isReadOnly(std::uintptr_t page) const {
    return std::ranges::any_of(segmentsOf(binary_), [&](const Elf64_Phdr &segment) {
      const std::uintptr_t start = binary_.dlpi_addr + segment.p_vaddr;
      return segment.p_type == PT_GNU_RELRO && page >= (start & -pageBytes()) &&
             page + pageBytes() <= start + segment.p_memsz;
    });
  }

  void rewrite(const Elf64_Rela &relocation, const Redirection &redirection) const {
    const std::uintptr_t address = binary_.dlpi_addr + relocation.r_offset;
    auto *const slot = reinterpret_cast<std::uintptr_t *>(address);
    // Until its first call, a lazy slot leads back into its own binary.
    if (*slot != redirection.original && !table_.holds(reinterpret_cast<const void *>(*slot)))
      return;
    const std::uintptr_t page = address & -pageBytes();
    const bool isProtected = isReadOnly(page);
    if (isProtected && systemCall(SYS_mprotect, page, pageBytes(), PROT_READ | PROT_WRITE) != 0)
      return;
    __atomic_store_n(slot, redirection.replacement, __ATOMIC_RELEASE);
    if (isProtected)
      systemCall(SYS_mprotect, page, pageBytes(), PROT_READ);
  }

  const dl_phdr_info &binary_;
  const ExportTable table_;
};

} // namespace

void redirectImports(const dl_phdr_info &binary, std::span<const Redirection> redirections) {
  Importer(binary).redirect(redirections);
}

#else

void redirectImports(const dl_phdr_info & /*binary*/,
                     std::span<const Redirection> /*redirections*/) {}

#endif

} // namespace weft::platform
