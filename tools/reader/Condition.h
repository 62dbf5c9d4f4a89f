// A test on a call's values, such as `id==7321` or `order.items[0].name=="pear" && result!=true`.
#pragma once

#include "common/support/Message.h"
#include "common/values/Decode.h"

namespace weft {

class ValueCondition {
public:
  // The text must outlive the condition.
  bool parse(std::string_view text, Message &error);

  // Whether the result is needed, so that the answer must wait for the call's return.
  bool needsResult() const;
  // A comparison with a value that the call does not have is false. `result` is empty for a call
  // that did not return.
  bool holds(const ValuePlan &plan, Payload entry, Payload result);
  // A path that no call given to holds() has had, or nothing: most likely a typing error.
  std::string_view pathNeverSeen() const;

private:
  friend class ConditionVisitor;

  struct Comparison {
    std::string_view path;
    std::uint32_t literal = 0, literalSize = 0; // in literals_, unescaped and zero-terminated
    std::uint8_t accepts = 0;                   // a set of orderings
    bool wasSeen = false;
    bool isTrue = false;
  };

  bool mentions(std::string_view name) const;
  bool parseComparison(std::string_view &text, Message &error);

  Array<Comparison> comparisons_;
  Array<char> literals_;
  Array<char> path_;
};

} // namespace weft
