// The woven binaries that are loaded, as a dormant process keeps them: with no lock, no system call
// and no growth as they come and go. The registry in Binaries.h starts from this list.
#pragma once

#include "common/abi/Site.h"
#include "common/support/Array.h"

namespace weft {

void announceBinary(std::span<const Site> sites);
void withdrawBinary(const Site *begin);

struct AnnouncedBinary {
  std::span<const Site> sites;
  std::uint32_t order;
};
// In the order of loading.
Array<AnnouncedBinary> announcedBinaries();

} // namespace weft
