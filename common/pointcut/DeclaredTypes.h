// Compares types, as users write them, with a function's result and parameters: with their canonical
// types, and with the other spellings in FunctionFacts::types.
#pragma once

#include "common/abi/FunctionFacts.h"

#include <string_view>

namespace weft::syntax {

// `pattern` is as compileParameters writes it.
bool matchesParameters(std::string_view pattern, const FunctionFacts &function);

// `wanted` is as compileType writes it.
bool returnsType(std::string_view wanted, bool withDerived, const FunctionFacts &function);
bool takesType(std::string_view wanted, bool withDerived, const FunctionFacts &function);

// A bit for each of `const`, `volatile`, `&` and `&&` after a list of parameters.
unsigned qualifiersOf(std::string_view parameters);

} // namespace weft::syntax
