// A light function's stub lies just before it and has no symbol, so its site must tell where.
#pragma once

#include "codemap/ElfFile.h"

#include <deque>

namespace weft::codemap {

// Adds a symbol __weft_stub.SYMBOL for each stub. The names point into `names`.
void addLightStubs(const ElfFile &binary, std::vector<Symbol> &symbols,
                   std::deque<std::string> &names);

} // namespace weft::codemap
