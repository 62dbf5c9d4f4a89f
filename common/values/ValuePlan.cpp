#include "common/values/ValuePlan.h"

namespace weft {
namespace {

bool isScalar(TypeKind kind) {
  using enum TypeKind;
  return kind == Bool || kind == Character || kind == Signed || kind == Unsigned || kind == Float ||
         kind == Enum || kind == Pointer;
}

} // namespace

bool ValuePlan::compile(std::string_view signature) {
  *this = {};
  if (read(Signature(signature)))
    return true;
  *this = {};
  return false;
}

bool ValuePlan::isText(const Type &type) const {
  using enum TypeKind;
  return target(type).kind == Character && type.kind != Linked && type.kind != Uncounted &&
         type.kind != Tree && type.kind != IteratorDeque && type.kind != CountedDeque;
}

bool ValuePlan::read(Signature signature) {
  if (signature.empty())
    return false;
  if (signature.hasThis())
    parameters_.push(signature.self());
  for (ValueSlot slot; signature.takeParameter(slot);)
    parameters_.push(slot);

  for (Type type; signature.takeType(type);) {
    type.isScalar = isScalar(type.kind);
    type.firstMember = static_cast<std::uint32_t>(members_.size());
    ValueType rest = type;
    for (Member member; rest.takeMember(member);)
      members_.push(member);
    type.memberCount = static_cast<std::uint32_t>(members_.size()) - type.firstMember;
    types_.push(type);
  }

  const auto isKnown = [&](const ValueSlot &slot) { return slot.type < types_.size(); };
  const ValueSlot result = signature.result();
  if (!isKnown(result))
    return false;
  if (types_[result.type].kind != TypeKind::Void)
    result_.push(result);
  return !parameters_.failed() && !result_.failed() && !types_.failed() && !members_.failed() &&
         std::ranges::all_of(parameters_, isKnown) &&
         std::ranges::all_of(types_, [&](const Type &type) { return isSound(type); });
}

bool ValuePlan::isSound(const Type &type) const {
  if (type.isScalar || type.kind == TypeKind::This)
    return type.size > 0 && type.size <= 16;
  switch (type.kind) {
  case TypeKind::Void:
  case TypeKind::Opaque:
    return true;
  case TypeKind::Struct:
  case TypeKind::Variant:
    return std::ranges::all_of(members(type), [&](const Member &field) {
      return field.type < types_.size() && (field.bitWidth == 0 || types_[field.type].isScalar);
    });
  case TypeKind::CString:
  case TypeKind::ShortString:
  case TypeKind::Reference:
  case TypeKind::Array:
  case TypeKind::Wrapper:
  case TypeKind::Time:
  case TypeKind::Category:
  case TypeKind::Counted:
  case TypeKind::Bounded:
  case TypeKind::FixedSpan:
  case TypeKind::Optional:
  case TypeKind::Owner:
  case TypeKind::Prefixed:
  case TypeKind::Linked:
  case TypeKind::Uncounted:
  case TypeKind::Tree:
  case TypeKind::IteratorDeque:
  case TypeKind::CountedDeque:
  case TypeKind::Bits:
    return type.details[0] < types_.size();
  default:
    return false;
  }
}

} // namespace weft
