#include "tools/weft/WovenBinary.h"

#include "common/abi/Overridden.h"
#include "common/abi/Site.h"
#include "tools/cli/Command.h"

#include <fmt/core.h>

#include <cstring>
#include <elf.h>

namespace weft {
namespace {

[[noreturn]] void refuse(const std::string &path, std::string_view why) {
  throw cli::Failure(fmt::format("{} {}", path, why));
}

// Finds the C strings of a file by their addresses.
class Texts {
public:
  explicit Texts(const codemap::ElfFile &file)
      : file_(file), constants_(file.section(".rodata").value_or("")),
        constantsAddress_(file.sectionAddress(".rodata")) {
    constants_ = constants_.substr(0, constants_.rfind('\0') + 1);
  }

  const char *at(std::uint64_t address) const {
    // Only a linker script puts them elsewhere, and that search is slow.
    if (address - constantsAddress_ < constants_.size())
      return constants_.data() + (address - constantsAddress_);
    const std::string_view text = file_.textAt(address);
    if (!text.data() || text.end() == file_.bytes().end() || *text.end() != '\0')
      refuse(file_.path(), "is cut short or damaged; build or copy it again");
    return text.data();
  }

private:
  const codemap::ElfFile &file_;
  std::string_view constants_;
  std::uint64_t constantsAddress_;
};

std::vector<StoredSite> readSites(const codemap::ElfFile &file) {
  const std::string_view bytes = file.section(SiteSection).value_or("");
  if (bytes.size() % sizeof(Site) != 0)
    refuse(file.path(), "was woven by another version of Weft, or is damaged; build it again");
  const std::uint64_t start = file.sectionAddress(SiteSection);
  const Texts texts(file);
  std::vector<StoredSite> sites;
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Site)) {
    Site site;
    std::memcpy(&site, bytes.data() + offset, sizeof site);
    FunctionFacts facts{.line = site.line, .flags = site.flags};
    for (std::size_t index = 0; index < FunctionTexts.size(); ++index)
      facts.*FunctionTexts[index] = texts.at(start + offset + offsetof(Site, texts) +
                                             index * sizeof(Relative) + site.texts[index].offset);
    sites.push_back({facts, site.shape.isPatched != 0});
  }
  return sites;
}

template <class Entry> bool marksPositionIndependentProgram(std::string_view dynamic) {
  for (Entry entry; dynamic.size() >= sizeof entry; dynamic.remove_prefix(sizeof entry)) {
    std::memcpy(&entry, dynamic.data(), sizeof entry);
    if (entry.d_tag == DT_FLAGS_1)
      return (entry.d_un.d_val & DF_1_PIE) != 0;
  }
  return false;
}

} // namespace

// A static PIE has no interpreter to tell it by.
bool WovenBinary::isProgram() const {
  const std::string_view dynamic = file_->section(".dynamic").value_or("");
  return file_->isProgram() || (file_->bytes()[EI_CLASS] == ELFCLASS64
                                    ? marksPositionIndependentProgram<Elf64_Dyn>(dynamic)
                                    : marksPositionIndependentProgram<Elf32_Dyn>(dynamic));
}

WovenBinary::WovenBinary(const std::string &path) {
  std::string error;
  file_ = codemap::ElfFile::open(path, error);
  if (!file_)
    throw cli::Failure(error);
  if (file_->bytes()[EI_DATA] != ELFDATA2LSB)
    refuse(path, "is for a big-endian CPU, and only little-endian binaries can be listed");
  if (file_->code().empty() && !file_->section(".dynamic"))
    refuse(path, "has no section headers; give a copy from before they were removed");
  if (!file_->code().empty() && !file_->section(file_->code().front().name))
    refuse(path, "holds only debug information; give the binary itself");

  sites_ = readSites(*file_);
  const Array<std::size_t> lost =
      findOverridden(sites_.size(), [&](std::size_t index) { return sites_[index].facts; });
  for (std::size_t index = lost.size(); index-- > 0;)
    sites_.erase(sites_.begin() + static_cast<std::ptrdiff_t>(lost[index]));
}

} // namespace weft
