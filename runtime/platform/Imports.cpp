#include "runtime/platform/Imports.h"

#include "runtime/platform/Exports.h"
#include "runtime/platform/Loader.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/SystemCall.h"

#include <algorithm>
#include <sys/mman.h>

namespace weft::platform {
namespace {

// Of the CPUs that Weft supports, the 64-bit ones have relocations with addends.
#if defined(__LP64__)
using Relocation = Elf64_Rela;
constexpr int EagerTag = DT_RELA, EagerSizeTag = DT_RELASZ, RelativeCountTag = DT_RELACOUNT;
constexpr unsigned SymbolShift = 32;
#else
using Relocation = Elf32_Rel;
constexpr int EagerTag = DT_REL, EagerSizeTag = DT_RELSZ, RelativeCountTag = DT_RELCOUNT;
constexpr unsigned SymbolShift = 8;
#endif

class Importer {
public:
  explicit Importer(const dl_phdr_info &binary) : binary_(binary), table_(exportTableOf(binary)) {}

  void redirect(std::span<const Redirection> redirections) const {
    // Relative relocations come first, and are most of them.
    const auto eager = relocations(EagerTag, EagerSizeTag);
    const std::size_t relative =
        std::min<std::size_t>(table_.number(RelativeCountTag), eager.size());
    for (const auto list : {eager.subspan(relative), relocations(DT_JMPREL, DT_PLTRELSZ)})
      for (const Relocation &relocation : list)
        if (const ElfW(Sym) *const symbol = symbolOfSlot(relocation))
          for (const Redirection &redirection : redirections)
            if (isImportOf(*symbol, redirection))
              rewrite(relocation, redirection);
  }

private:
  std::span<const Relocation> relocations(int startTag, int sizeTag) const {
    return {static_cast<const Relocation *>(table_.address(startTag)),
            table_.number(sizeTag) / sizeof(Relocation)};
  }

  const ElfW(Sym) * symbolOfSlot(const Relocation &relocation) const {
    const std::size_t index = relocation.r_info >> SymbolShift;
    const std::size_t type = relocation.r_info - (index << SymbolShift);
    if (type != CallSlot && type != AddressSlot)
      return nullptr;
    return static_cast<const ElfW(Sym) *>(table_.symbols) + index;
  }

  // A symbol with a value is defined here, or its slot stands for the function in the whole process.
  bool isImportOf(const ElfW(Sym) & symbol, const Redirection &redirection) const {
    const char *const name = table_.names + symbol.st_name;
    return (symbol.st_value == 0 || redirection.includesOwn) && name[0] == redirection.symbol[0] &&
           redirection.original && std::strcmp(name, redirection.symbol) == 0;
  }

  // The loader protects the whole pages of this segment.
  bool isReadOnly(std::uintptr_t page) const {
    return std::ranges::any_of(segmentsOf(binary_), [&](const auto &segment) {
      const std::uintptr_t start = binary_.dlpi_addr + segment.p_vaddr;
      return segment.p_type == PT_GNU_RELRO && page >= (start & -pageBytes()) &&
             page + pageBytes() <= start + segment.p_memsz;
    });
  }

  void rewrite(const Relocation &relocation, const Redirection &redirection) const {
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

} // namespace weft::platform
