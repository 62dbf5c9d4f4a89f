#include "common/values/Signature.h"

#include <algorithm>

namespace weft {
namespace {

std::string_view takeUntil(std::string_view &text, char separator) {
  const std::size_t size = std::min(text.find(separator), text.size());
  const std::string_view item(text.data(), size);
  text.remove_prefix(std::min(size + 1, text.size()));
  return item;
}

char takeCharacter(std::string_view &text) {
  if (text.empty())
    return '\0';
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

// Also takes the space after it.
std::uint64_t takeNumber(std::string_view &text) {
  const std::string_view digits = takeUntil(text, ' ');
  std::uint64_t number = 0;
  for (const char digit : digits)
    if (digit != '-')
      number = number * 10 + static_cast<unsigned char>(digit - '0');
  return digits.starts_with('-') ? -number : number;
}

} // namespace

bool ValueType::takeMember(Member &member) {
  if (members.empty())
    return false;
  std::string_view text = takeUntil(members, '\t');
  member = {.number = takeNumber(text)};
  if (kind == TypeKind::Struct || kind == TypeKind::Variant) {
    member.bitWidth = static_cast<std::uint32_t>(takeNumber(text));
    member.type = static_cast<std::uint32_t>(takeNumber(text));
  } else if (kind == TypeKind::This) {
    member.vtableDistance = static_cast<std::uint32_t>(takeNumber(text));
    member.offsetInVirtualBase = static_cast<std::uint32_t>(takeNumber(text));
  }
  member.name = text;
  return true;
}

Signature::Signature(std::string_view text) : types_(text) {
  parameters_ = takeUntil(types_, '\n');
  result_ = takeUntil(parameters_, '\t');
  // C has no methods, but may name a parameter `this`.
  std::string_view rest = parameters_;
  const std::string_view first = takeUntil(rest, '\t');
  if (first.ends_with(" this") && type(readSlot(first).type).kind == TypeKind::This) {
    this_ = first;
    parameters_ = rest;
  }
}

ValueSlot Signature::readSlot(std::string_view text) {
  ValueSlot slot;
  slot.refersToConst = text.starts_with('c');
  text.remove_prefix(slot.refersToConst ? 1 : 0);
  slot.passing = static_cast<Passing>(takeCharacter(text));
  slot.offset = static_cast<std::uint32_t>(takeNumber(text));
  slot.type = static_cast<std::uint32_t>(takeNumber(text));
  slot.name = text;
  return slot;
}

std::size_t Signature::parameterCount() const {
  return parameters_.empty() ? 0 : std::ranges::count(parameters_, '\t') + 1;
}

ValueSlot Signature::parameter(std::size_t index) const {
  std::string_view rest = parameters_;
  for (; index > 0 && !rest.empty(); --index)
    takeUntil(rest, '\t');
  return readSlot(takeUntil(rest, '\t'));
}

ValueType Signature::type(std::uint32_t number) const {
  Signature rest = *this;
  for (; number > 0 && !rest.types_.empty(); --number)
    takeUntil(rest.types_, '\n');
  ValueType found;
  rest.takeType(found);
  return found;
}

bool Signature::takeParameter(ValueSlot &slot) {
  if (parameters_.empty())
    return false;
  slot = readSlot(takeUntil(parameters_, '\t'));
  return true;
}

bool Signature::takeType(ValueType &type) {
  if (types_.empty())
    return false;
  type.members = takeUntil(types_, '\n');
  std::string_view head = takeUntil(type.members, '\t');
  type.spelling = takeUntil(type.members, '\t');
  type.kind = static_cast<TypeKind>(takeCharacter(head));
  type.size = takeNumber(head);
  type.alignment = takeNumber(head);
  for (std::uint64_t &detail : type.details)
    detail = takeNumber(head);
  return true;
}

} // namespace weft
