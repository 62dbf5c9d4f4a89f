// What -Rpass=weft and -Rpass-missed=weft print.
#pragma once

#include <string_view>

namespace llvm {
class Function;
} // namespace llvm

namespace weft {

// "wove NAME (HOW)"
void remarkWoven(const llvm::Function &function, std::string_view name, std::string_view how);
// "skipped NAME: REASON"
void remarkSkipped(const llvm::Function &function, std::string_view name, std::string_view reason);

} // namespace weft
