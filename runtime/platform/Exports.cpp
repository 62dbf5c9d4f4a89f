#include "runtime/platform/Exports.h"

#include "runtime/platform/Loader.h"

namespace weft::platform {

ExportTable exportTableOf(const dl_phdr_info &binary) {
  ExportTable table{.begin = ~std::uintptr_t{0}, .bias = binary.dlpi_addr};
  for (const auto &segment : segmentsOf(binary)) {
    const std::uintptr_t start = binary.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC)
      table.dynamicSection = reinterpret_cast<const void *>(start);
    if (segment.p_type == PT_LOAD) {
      table.begin = std::min(table.begin, start);
      table.end = std::max<std::uintptr_t>(table.end, start + segment.p_memsz);
    }
  }
  table.hashes = static_cast<const std::uint32_t *>(table.address(DT_GNU_HASH));
  table.symbols = table.address(DT_SYMTAB);
  table.names = static_cast<const char *>(table.address(DT_STRTAB));
  return table;
}

std::uintptr_t ExportTable::number(long tag) const {
  for (const auto *entry = static_cast<const ElfW(Dyn) *>(dynamicSection);
       entry && entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

const void *ExportTable::address(long tag) const {
  // The C library relocates these only where the section is writable.
  const std::uintptr_t value = number(tag);
  return reinterpret_cast<const void *>(value && value < begin ? value + bias : value);
}

ExportName::ExportName(const char *symbol) : text(symbol), hash(5381) {
  for (; *symbol; ++symbol)
    hash = hash * 33 + static_cast<unsigned char>(*symbol);
}

// The table has a header of four words, a Bloom filter, buckets, and a hash for each symbol from
// the first that is hashed, whose lowest bit ends a bucket.
std::uintptr_t ExportTable::find(const ExportName &name) const {
  if (!hashes || hashes[0] == 0)
    return 0;
  const std::uint32_t bucketCount = hashes[0];
  const std::uint32_t firstHashed = hashes[1];
  const std::uint32_t *const buckets = hashes + 4 + hashes[2] * (sizeof(ElfW(Addr)) / 4);
  std::uint32_t index = buckets[name.hash % bucketCount];
  for (bool more = index != 0; more; ++index) {
    const std::uint32_t hash = buckets[bucketCount + index - firstHashed];
    const ElfW(Sym) &symbol = static_cast<const ElfW(Sym) *>(symbols)[index];
    if ((hash | 1) == (name.hash | 1) && symbol.st_shndx != SHN_UNDEF &&
        std::strcmp(names + symbol.st_name, name.text) == 0)
      return bias + symbol.st_value;
    more = (hash & 1) == 0;
  }
  return 0;
}

ExportTable exportTableAt(const void *address) {
  const dl_phdr_info binary = binaryAt(address);
  return binary.dlpi_phnum != 0 ? exportTableOf(binary) : ExportTable{};
}

std::uintptr_t findExport(const char *symbol) {
  const ExportName name(symbol);
  std::uintptr_t found = 0;
  forEachBinary([&](const dl_phdr_info &binary) {
    found = exportTableOf(binary).find(name);
    return found == 0;
  });
  return found;
}

void appendExportTables(std::size_t count, Array<ExportTable> &tables) {
  forEachBinary([&](const dl_phdr_info &binary) {
    return count-- > 0 && tables.push(exportTableOf(binary));
  });
}

} // namespace weft::platform
