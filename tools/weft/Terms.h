// Pointcut terms on their way to another process.
#pragma once

#include <string>
#include <string_view>

namespace weft {

std::string withQuotes(std::string_view text);
std::string withoutQuotes(std::string_view text);

// Any term but @FILE comes back as it is.
std::string withAbsoluteFile(std::string_view term);

} // namespace weft
