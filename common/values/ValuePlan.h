// A signature, checked and laid out as tables. Capturing follows it to write a payload, and decoding
// follows it to read one. Payload.h has the encoding.
#pragma once

#include "common/support/Array.h"
#include "common/values/Signature.h"

namespace weft {

// A call's entry carries `this` and the parameters, and its return carries the result.
enum class Moment : std::uint8_t { Entry, Return };

class ValuePlan {
public:
  struct Type : ValueType {
    std::uint32_t firstMember = 0;
    std::uint32_t memberCount = 0;
    // Its bytes are its encoding.
    bool isScalar = false;
    // For whoever finds formatters, to remember the answer.
    mutable std::uint32_t formatterNote = 0;
  };

  // The text must outlive the plan. False, leaving a plan with no slots, if the text is empty or
  // malformed or memory runs out.
  bool compile(std::string_view signature);

  // None for the result of a function that returns void.
  std::span<const ValueSlot> slots(Moment moment) const {
    return moment == Moment::Entry ? parameters_.span() : result_.span();
  }
  const Type &type(std::uint64_t number) const { return types_[number]; }
  const Type &target(const Type &type) const { return types_[type.details[0]]; }
  // Of a sequence: whether it is characters that lie side by side.
  bool isText(const Type &type) const;
  std::span<const Member> members(const Type &type) const {
    return {members_.data() + type.firstMember, type.memberCount};
  }

private:
  bool read(Signature signature);
  bool isSound(const Type &type) const;

  Array<ValueSlot> parameters_, result_;
  Array<Type> types_;
  Array<Member> members_;
};

} // namespace weft
