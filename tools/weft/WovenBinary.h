// Reads the sites of an executable or a shared library from its file, stripped or not.
#pragma once

#include "codemap/ElfFile.h"
#include "common/abi/FunctionFacts.h"

#include <memory>
#include <string>
#include <vector>

namespace weft {

struct StoredSite {
  FunctionFacts facts;
  bool isPatched; // its gate is a NOP, not a branch
};

class WovenBinary {
public:
  // Throws cli::Failure if it is not a linked ELF file, or is damaged.
  explicit WovenBinary(const std::string &path);

  // The texts live as long as this object.
  const std::vector<StoredSite> &sites() const { return sites_; }
  bool isProgram() const;

private:
  std::unique_ptr<codemap::ElfFile> file_;
  std::vector<StoredSite> sites_;
};

} // namespace weft
