#include "tools/weft/WovenBinary.h"

#include "common/abi/Overridden.h"
#include "common/abi/Site.h"
#include "tools/cli/Command.h"

#include <fmt/core.h>
#include <gelf.h>

#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace weft {
namespace {

[[noreturn]] void refuse(const std::string &path, std::string_view why) {
  throw cli::Failure(fmt::format("{} {}", path, why));
}

[[noreturn]] void refuseDamaged(const std::string &path) {
  refuse(path, "is cut short or damaged; build or copy it again");
}

Elf *openElf(const std::string &path) {
  elf_version(EV_CURRENT);
  // Opening a FIFO would otherwise wait for a writer.
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    throw cli::Failure(
        fmt::format("cannot open {}: {}; check the path", path, std::strerror(errno)));
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, nullptr);
  elf_cntl(elf, ELF_C_FDREAD);
  close(file);
  return elf;
}

bool isScript(Elf *elf) {
  std::size_t size = 0;
  const char *bytes = elf_rawfile(elf, &size);
  return std::string_view(bytes, size).starts_with("#!");
}

// The file's bytes, by the addresses that they load at.
class Image {
public:
  Image(Elf *elf, const std::string &path) : path_(path) {
    std::size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    GElf_Phdr header;
    for (int index = 0; gelf_getphdr(elf, index, &header); ++index) {
      if (header.p_type != PT_LOAD)
        continue;
      if (header.p_offset > size || header.p_filesz > size - header.p_offset)
        refuseDamaged(path);
      const std::string_view contents(bytes + header.p_offset, header.p_filesz);
      segments_.push_back({header.p_vaddr, contents, contents.rfind('\0') + 1});
    }
  }

  Site siteAt(std::uint64_t address) const {
    const Segment &segment = segmentAt(address);
    const std::string_view bytes = segment.contents.substr(address - segment.address);
    Site site;
    if (bytes.size() < sizeof site)
      refuseDamaged(path_);
    std::memcpy(&site, bytes.data(), sizeof site);
    return site;
  }

  const char *textAt(std::uint64_t address) const {
    const Segment &segment = segmentAt(address);
    if (address - segment.address >= segment.terminatedSize)
      refuseDamaged(path_);
    return segment.contents.data() + (address - segment.address);
  }

private:
  struct Segment {
    std::uint64_t address;
    std::string_view contents;
    std::size_t terminatedSize; // up to its last zero byte
  };

  const Segment &segmentAt(std::uint64_t address) const {
    for (const Segment &segment : segments_)
      if (address - segment.address < segment.contents.size())
        return segment;
    refuseDamaged(path_);
  }

  const std::string &path_;
  std::vector<Segment> segments_;
};

void readSites(const Image &image, const GElf_Shdr &section, std::vector<StoredSite> &sites) {
  for (std::uint64_t offset = 0; offset < section.sh_size; offset += sizeof(Site)) {
    const std::uint64_t address = section.sh_addr + offset;
    const Site site = image.siteAt(address);
    FunctionFacts facts{.line = site.line, .flags = site.flags};
    for (std::size_t index = 0; index < FunctionTexts.size(); ++index)
      facts.*FunctionTexts[index] = image.textAt(
          address + offsetof(Site, texts) + index * sizeof(Relative) + site.texts[index].offset);
    sites.push_back({facts, site.shape.isPatched != 0});
  }
}

bool marksPositionIndependentProgram(Elf_Scn *dynamic) {
  Elf_Data *data = elf_getdata(dynamic, nullptr);
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(data, index, &entry); ++index)
    if (entry.d_tag == DT_FLAGS_1)
      return (entry.d_un.d_val & DF_1_PIE) != 0;
  return false;
}

} // namespace

WovenBinary::WovenBinary(const std::string &path) : elf_(openElf(path), elf_end) {
  Elf *elf = elf_.get();
  GElf_Ehdr header;
  const bool isElf = gelf_getehdr(elf, &header) != nullptr;
  if (elf_kind(elf) == ELF_K_AR || (isElf && header.e_type == ET_REL))
    refuse(path, "is not linked yet; give the executable or shared library that holds it");
  if (isScript(elf))
    refuse(path, "is a script; give the binary that it runs, which libtool keeps in .libs/");
  if (!isElf || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
    refuse(path, "is not an ELF executable or shared library; give one that Weft built");
  if (header.e_ident[EI_DATA] != ELFDATA2LSB)
    refuse(path, "is for a big-endian CPU, and only little-endian binaries can be listed");
  if (header.e_shoff == 0)
    refuse(path, "has no section headers; give a copy from before they were removed");
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0 || !elf_nextscn(elf, nullptr))
    refuseDamaged(path);

  isProgram_ = header.e_type == ET_EXEC;
  for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr place;
    const char *name =
        gelf_getshdr(section, &place) ? elf_strptr(elf, names, place.sh_name) : nullptr;
    if (!name)
      refuseDamaged(path);
    if (place.sh_type == SHT_DYNAMIC)
      isProgram_ |= marksPositionIndependentProgram(section);
    if (std::strcmp(name, SiteSection) != 0)
      continue;
    if (place.sh_type == SHT_NOBITS)
      refuse(path, "holds only debug information; give the binary itself");
    if (place.sh_size % sizeof(Site) != 0)
      refuse(path, "was woven by another version of Weft, or is damaged; build it again");
    readSites(Image(elf, path), place, sites_);
  }
  const Array<std::size_t> lost =
      findOverridden(sites_.size(), [&](std::size_t index) { return sites_[index].facts; });
  for (std::size_t index = lost.size(); index-- > 0;)
    sites_.erase(sites_.begin() + static_cast<std::ptrdiff_t>(lost[index]));
}

} // namespace weft
