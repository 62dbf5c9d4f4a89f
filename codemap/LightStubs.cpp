#include "codemap/LightStubs.h"

#include "common/abi/Site.h"

#include <cstring>

namespace weft::codemap {

void addLightStubs(const ElfFile &binary, std::vector<Symbol> &symbols,
                   std::deque<std::string> &names) {
  static_assert(FunctionTexts[0] == &FunctionFacts::symbol);
  const std::uint64_t firstSite = binary.sectionAddress(SiteSection);
  const std::string_view sites = binary.section(SiteSection).value_or("");
  for (std::size_t offset = 0; offset + sizeof(Site) <= sites.size(); offset += sizeof(Site)) {
    Site site;
    std::memcpy(&site, sites.data() + offset, sizeof site);
    if (!site.hasMachineGate())
      continue;
    const std::uint64_t address = firstSite + offset;
    const std::uint64_t gate = address + offsetof(Site, gate) + site.gate.offset;
    const std::string_view symbol =
        binary.textAt(address + offsetof(Site, texts) + site.texts[0].offset);
    // If a landing pad comes before the gate, the function's own symbol takes it back.
    symbols.push_back({{gate - site.shape.stubDistance, gate},
                       names.emplace_back("__weft_stub.").append(symbol)});
  }
}

} // namespace weft::codemap
