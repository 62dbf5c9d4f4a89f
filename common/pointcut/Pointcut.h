// The one language that selects functions. docs/pointcuts.md describes it.
#pragma once

#include "common/FunctionFacts.h"
#include "common/support/Array.h"
#include "common/support/Message.h"

#include <string_view>

namespace weft {

// What a pointcut is asked about.
struct Subject {
  FunctionFacts function;
  const char *binary = ""; // the path of the executable or library that holds it
  bool inProgram = false;
  // For a throw or a catch, a list: the exception's type, then its bases.
  const char *exceptionTypes = "";
};

struct PointcutRules {
  // What a list that starts with an exclusion starts from. Null makes such a list an error.
  const char *base = "all";
  // Refuses `program`, `binary:` and `exception:`.
  bool compileTime = false;
};

class Pointcut {
public:
  // Adds terms after those already there. A pointcut without terms matches nothing.
  bool parse(std::string_view text, const PointcutRules &rules, Message &error);
  bool empty() const;
  bool matches(const Subject &subject) const;
};

} // namespace weft
