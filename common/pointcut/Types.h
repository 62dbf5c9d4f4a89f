// Compares bracketed lists of types, as users write them, with the canonical ones in function facts.
#pragma once

#include "common/support/Array.h"

#include <string_view>

namespace weft::syntax {

// If something that names leave out starts here, such as `__cxx11::` or an ABI tag, its end.
// Otherwise `at`.
std::size_t skipUnwritten(std::string_view text, std::size_t at);

// If this comma starts one of the standard library's usual default template arguments, such as
// `, std::allocator<T>`, its end. Otherwise `at`.
std::size_t skipDefaultArgument(std::string_view text, std::size_t at);

// Appends `<...>` or `(...)` as sameTypes wants it, with well-known typedefs resolved.
void appendTypes(std::string_view written, Array<char> &out);

// `wanted` may leave out scopes and nested template arguments, and may name parameters.
bool sameTypes(std::string_view wanted, std::string_view canonical);

} // namespace weft::syntax
