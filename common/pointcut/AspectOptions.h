// Splits the WEFT variable into aspects, and an aspect's options into terms and pairs. The results
// point into the text that was split.
#pragma once

#include "common/support/Array.h"
#include "common/support/Message.h"

#include <string_view>

namespace weft {

struct AspectText {
  std::string_view name; // a name or a path, with any quotes still on
  std::string_view options;
};

// `key=value`, or a pointcut term if the key is empty. The value still has its quotes: give it to
// Pointcut::parse as it is (with `oneTerm` for a pair), or else to appendUnquoted.
struct AspectOption {
  std::string_view key;
  std::string_view value;
};

bool splitAspects(std::string_view text, Array<AspectText> &aspects, Message &error);
bool splitOptions(std::string_view text, Array<AspectOption> &options, Message &error);

// Neither appends a terminating zero.
void appendUnquoted(std::string_view text, Array<char> &out);
void appendQuoted(std::string_view text, Array<char> &out);

} // namespace weft
