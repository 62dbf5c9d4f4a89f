// A type's name as a user or any compiler spells it, to be checked against signatures.
#pragma once

#include "common/support/Array.h"

#include <string_view>

namespace weft {

class TypeName {
public:
  // False if memory ran out.
  bool assign(std::string_view written);

  // Whether it is the type with this ValueType::spelling. No scope or argument may be left out.
  bool names(std::string_view spelling) const;

private:
  Array<char> text_;
};

} // namespace weft
