// Spells a mangled type as common/abi/FunctionFacts.h does. The C++ library's demangler may be absent,
// and uses malloc.
#pragma once

#include "common/support/Array.h"

#include <string_view>

namespace weft {

// A mangled name does not say which namespaces are inline. `mangled` runs from the start of the
// qualified name to the end of `scope`, and `outer` spells what comes before that, with its "::".
using InlineTest = bool (*)(std::string_view mangled, std::string_view outer,
                            std::string_view scope);

// What is too rare in an exception to be understood, such as a lambda, stays mangled.
void appendDemangledType(std::string_view mangled, InlineTest isInline, Array<char> &out);

} // namespace weft
