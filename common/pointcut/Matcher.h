// Tests one subject against a pointcut's conditions, and keeps what several of them need.
#pragma once

#include "common/pointcut/Pointcut.h"

namespace weft {

class PointcutMatcher {
public:
  PointcutMatcher(const Pointcut &pointcut, const Subject &subject)
      : pointcut_(pointcut), subject_(subject) {}

  bool meets(const Pointcut::Condition &condition);

private:
  friend class Pointcut;

  // Measured when a condition first asks for it.
  struct Text {
    std::string_view text;
    std::uint64_t letterPairs = 0;

    bool mayMatch(const char *source, const Pointcut::Condition &condition);
  };

  bool has(const Pointcut::Condition &condition);
  bool mayMeet(const Pointcut::Condition &condition);
  bool meetsAll(const Pointcut::Term &term);
  bool meetsName(const Pointcut::Condition &condition);
  bool meetsType(const Pointcut::Condition &condition, std::string_view types) const;

  const Pointcut &pointcut_;
  const Subject &subject_;
  Text name_, classes_;
};

} // namespace weft
