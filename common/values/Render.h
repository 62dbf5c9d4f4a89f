// Captured values as text. The output is always valid UTF-8 with no control characters.
#pragma once

#include "common/values/Decode.h"

namespace weft {

enum class ValueStyle : std::uint8_t {
  // An entry: this=0x7ffc10, name="pear", at={x=1, y=2}, sizes=[1, ... 4 more]    A return: true
  Text,
  // As Text, with every address as 0x?, so that equal calls of two runs give equal text.
  Comparable,
  // An entry: {"name": "pear", "at": {"x": 1, "y": 2}}                        A return: true
  Json,
};

// Appends nothing for a function that returns void.
void renderValues(const ValuePlan &plan, Moment moment, Payload payload, ValueStyle style,
                  Array<char> &out);

void renderLeaf(const Leaf &value, ValueStyle style, Array<char> &out);

} // namespace weft
