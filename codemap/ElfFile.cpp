#include "codemap/ElfFile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/FileSystem.h>

namespace weft::codemap {
namespace {

using namespace llvm;
using namespace llvm::object;

const ELFObjectFileBase &asElf(const ObjectFile &object) { return cast<ELFObjectFileBase>(object); }

std::string damaged(const std::string &path, Error error) {
  return path + " is a damaged ELF file (" + toString(std::move(error)) +
         "); build or copy it again";
}

bool isLoaded(const ELFSectionRef &section) {
  return (section.getFlags() & ELF::SHF_ALLOC) != 0 && section.getType() != ELF::SHT_NOBITS;
}

StringRef contentsOf(const ELFSectionRef &section) {
  return expectedToOptional(section.getContents()).value_or("");
}

// A debug file lists the binary's sections too, but without their contents.
std::optional<ELFSectionRef> findSection(const ObjectFile &object, StringRef name) {
  for (const ELFSectionRef section : object.sections())
    if (section.getType() != ELF::SHT_NOBITS && expectedToOptional(section.getName()) == name)
      return section;
  return std::nullopt;
}

// Some compilers give a basic-block section's symbol a size but no type.
bool namesCode(const ELFSymbolRef &symbol) {
  const std::uint8_t type = symbol.getELFType();
  return type == ELF::STT_FUNC || type == ELF::STT_GNU_IFUNC ||
         (type == ELF::STT_NOTYPE && symbol.getSize() != 0);
}

int rankOf(const ELFSymbolRef &symbol) {
  // An indirect function's symbol has the address of its resolver.
  if (symbol.getELFType() == ELF::STT_GNU_IFUNC)
    return 2;
  return symbol.getBinding() == ELF::STB_LOCAL ? 1 : 0;
}

} // namespace

ElfFile::~ElfFile() = default;

std::unique_ptr<ElfFile> ElfFile::open(const std::string &path, std::string &error) {
  auto file = openAny(path, error);
  if (!file)
    return nullptr;
  const std::uint16_t type = asElf(file->object()).getEType();
  if (type == ELF::ET_EXEC || type == ELF::ET_DYN)
    return file;
  error = path + (type == ELF::ET_REL ? " is an object file, whose code has no addresses yet"
                                      : " is an ELF file of another kind");
  error += "; give a linked executable or shared library";
  return nullptr;
}

std::unique_ptr<ElfFile> ElfFile::openAny(const std::string &path, std::string &error) {
  // A pipe or a device might never end.
  if (sys::fs::exists(path) && !sys::fs::is_regular_file(path)) {
    error = path + " is not a regular file; give an executable or a shared library";
    return nullptr;
  }
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer) {
    error = "cannot read " + path + ": " + buffer.getError().message();
    return nullptr;
  }
  return parse(std::move(*buffer), path, error);
}

std::unique_ptr<ElfFile> ElfFile::inMemory(std::string_view bytes, const std::string &name,
                                           std::string &error) {
  return parse(MemoryBuffer::getMemBuffer(bytes, name, /*RequiresNullTerminator=*/false), name,
               error);
}

std::unique_ptr<ElfFile> ElfFile::parse(std::unique_ptr<MemoryBuffer> buffer,
                                        const std::string &path, std::string &error) {
  if (buffer->getBuffer().starts_with("#!")) {
    error = path + " is a script; give the program that it runs, which libtool keeps in .libs";
    return nullptr;
  }
  if (!buffer->getBuffer().starts_with(ELF::ElfMagic)) {
    error = path + " is not an ELF file; give an executable or a shared library";
    return nullptr;
  }
  auto object = ObjectFile::createELFObjectFile(*buffer);
  if (!object) {
    error = damaged(path, object.takeError());
    return nullptr;
  }
  const std::uint16_t type = asElf(**object).getEType();
  std::unique_ptr<ElfFile> file(new ElfFile);
  file->path_ = path;
  file->buffer_ = std::move(buffer);
  file->object_ = std::move(*object);
  file->isProgram_ = type == ELF::ET_EXEC || file->section(".interp");
  file->findCode();
  return file;
}

void ElfFile::findCode() {
  for (const ELFSectionRef section : object_->sections()) {
    const Range range{section.getAddress(), section.getAddress() + section.getSize()};
    if (section.isText() && (section.getFlags() & ELF::SHF_ALLOC) && !range.empty())
      code_.push_back({range, expectedToOptional(section.getName()).value_or("")});
  }
  std::ranges::sort(code_, {}, [](const CodeSection &section) { return section.range.start; });
  const auto overlaps = std::ranges::unique(
      code_, [](const auto &kept, const auto &next) { return next.range.start < kept.range.end; });
  code_.erase(overlaps.begin(), overlaps.end());
}

std::string_view ElfFile::bytes() const { return buffer_->getBuffer(); }

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
  const auto found = findSection(*object_, name);
  return found ? std::optional<std::string_view>(contentsOf(*found)) : std::nullopt;
}

std::uint64_t ElfFile::sectionAddress(std::string_view name) const {
  const auto found = findSection(*object_, name);
  return found ? found->getAddress() : 0;
}

std::string_view ElfFile::textAt(std::uint64_t address) const {
  for (const ELFSectionRef section : object_->sections())
    if (isLoaded(section) && address - section.getAddress() < section.getSize())
      return contentsOf(section).substr(address - section.getAddress()).split('\0').first;
  return {};
}

bool ElfFile::hasDwarf() const { return section(".debug_info") || section(".zdebug_info"); }

bool ElfFile::hasSymbolTable() const { return !object_->symbols().empty(); }

std::vector<Symbol> ElfFile::symbols(std::string &error) const {
  const ELFObjectFileBase &elf = asElf(*object_);
  const auto table = hasSymbolTable() ? elf.symbols() : elf.getDynamicSymbolIterators();
  std::vector<Symbol> symbols;
  for (const ELFSymbolRef symbol : table) {
    // The name comes first: it is the one accessor that does not abort on a damaged entry.
    Expected<StringRef> name = symbol.getName();
    if (!name) {
      error = damaged(path_, name.takeError());
      break;
    }
    if (!namesCode(symbol) || name->empty())
      continue;
    // An undefined function can have the address of its PLT entry.
    const auto section = expectedToOptional(symbol.getSection());
    const auto address = expectedToOptional(symbol.getAddress());
    if (section && *section != elf.section_end() && address && holding(code_, *address))
      symbols.push_back(
          {{*address, *address + symbol.getSize()}, name->split('@').first, rankOf(symbol)});
  }
  return symbols;
}

std::string ElfFile::buildId() const {
  return toHex(getBuildID(object_.get()), /*LowerCase=*/true);
}

std::optional<DebugLink> ElfFile::debugLink() const {
  const auto contents = section(".gnu_debuglink");
  if (!contents)
    return std::nullopt;
  const DataExtractor data(StringRef(*contents), object_->isLittleEndian(), 0);
  std::uint64_t offset = 0;
  const StringRef name = data.getCStrRef(&offset);
  offset = alignTo(offset, 4);
  return DebugLink{name.str(), data.getU32(&offset)};
}

std::optional<SharedLink> ElfFile::sharedLink() const {
  const auto contents = section(".gnu_debugaltlink");
  if (!contents)
    return std::nullopt;
  const auto [path, id] = StringRef(*contents).split('\0');
  return SharedLink{path.str(), toHex(id, /*LowerCase=*/true)};
}

std::uint32_t ElfFile::checksum() const {
  return crc32(arrayRefFromStringRef(buffer_->getBuffer()));
}

} // namespace weft::codemap
