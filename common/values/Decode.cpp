#include "common/values/Decode.h"

#include "common/support/Varint.h"
#include "common/values/Payload.h"
#include "common/values/TimeText.h"

#include <cstdio>
#include <limits>

namespace weft {
namespace {

using payload::Tag;
using Type = ValuePlan::Type;
using Kind = Leaf::Kind;

UInt128 littleEndian(Payload bytes) {
  UInt128 value = 0;
  for (std::size_t index = bytes.size(); index-- > 0;)
    value = value << 8 | bytes[index];
  return value;
}

// By halves, since a 32-bit CPU's library cannot convert the whole.
long double asReal(UInt128 value) {
  return static_cast<std::uint64_t>(value >> 64) * 0x1p64L + static_cast<std::uint64_t>(value);
}

UInt128 lowBits(UInt128 value, std::uint64_t count) {
  return count >= 128 ? value : value & ((UInt128{1} << count) - 1);
}

// Not ldexp, which would make every woven program load libm.
long double timesPowerOfTwo(long double value, int exponent) {
  long double factor = exponent < 0 ? 0.5L : 2;
  for (int rest = exponent < 0 ? -exponent : exponent; rest != 0; rest /= 2) {
    value *= rest % 2 != 0 ? factor : 1;
    factor *= rest > 1 ? factor : 1;
  }
  return value;
}

// By the rules of IEEE 754, since the trace may come from another CPU.
long double decodeFloat(UInt128 bits, unsigned precision) {
  const bool isX87 = precision == 64;
  const unsigned exponentBits = precision == 11   ? 5
                                : precision <= 24 ? 8
                                : precision == 53 ? 11
                                                  : 15;
  const unsigned storedBits = isX87 ? 64 : precision - 1;
  const auto exponent = static_cast<int>(lowBits(bits >> storedBits, exponentBits));
  const UInt128 fraction = lowBits(bits, precision - 1);
  const int bias = (1 << (exponentBits - 1)) - 1;

  long double value = std::numeric_limits<long double>::infinity();
  if (exponent != 2 * bias + 1)
    value = timesPowerOfTwo(asReal(fraction | UInt128{exponent != 0} << (precision - 1)),
                            std::max(exponent, 1) - bias - static_cast<int>(precision - 1));
  else if (fraction != 0)
    value = std::numeric_limits<long double>::quiet_NaN();
  return (bits >> (storedBits + exponentBits) & 1) != 0 ? -value : value;
}

void appendUtf8(Array<char> &out, std::uint32_t code) {
  if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
    code = 0xfffd;
  const unsigned followers = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  const unsigned lead = followers == 0 ? 0 : 0xff80U >> followers;
  out.push(static_cast<char>(lead | code >> 6 * followers));
  for (unsigned index = followers; index-- > 0;)
    out.push(static_cast<char>(0x80 | (code >> 6 * index & 0x3f)));
}

// A cut may fall inside a character.
std::string_view withoutBrokenEnd(std::string_view text) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, text.size()); ++back) {
    const auto byte = static_cast<std::uint8_t>(text[text.size() - back]);
    const std::size_t length = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
    if (byte < 0x80 || byte >= 0xc0)
      return {text.data(), length > back ? text.size() - back : text.size()};
  }
  return text;
}

class Decoder {
public:
  Decoder(const ValuePlan &plan, Payload bytes, ValueVisitor &visitor)
      : plan_(plan), rest_(bytes), visitor_(visitor) {}

  void decode(Moment moment) {
    unsigned position = 0;
    for (const ValueSlot &slot : plan_.slots(moment)) {
      const Type &type = plan_.type(slot.type);
      if (moment == Moment::Return) {
        visitor_.name("result");
      } else if (slot.name.empty()) {
        std::array<char, 16> name;
        std::snprintf(name.data(), name.size(), "arg%u", position);
        visitor_.name(name.data());
      } else {
        visitor_.name(slot.name);
      }
      position += type.kind != TypeKind::This;
      if (Tag tag; slot.passing == Passing::InFrame || takeTag(tag))
        value(type, 0);
    }
  }

private:
  // Once something is missing, nothing after it can be trusted.
  bool take(std::size_t size, Payload &bytes) {
    const bool isThere = size <= rest_.size();
    bytes = rest_.first(isThere ? size : 0);
    rest_ = rest_.subspan(isThere ? size : rest_.size());
    return isThere;
  }

  bool takeCount(std::size_t &count, bool &isCut) {
    Payload bytes;
    if (!take(sizeof(payload::Count), bytes))
      return false;
    count = static_cast<std::size_t>(littleEndian(bytes) / 2);
    isCut = (bytes[0] & 1) != 0;
    return true;
  }

  std::uint64_t takeVarint() {
    const std::uint8_t *next = rest_.data();
    std::uint64_t number = 0;
    const bool isThere = readVarint(next, rest_.data() + rest_.size(), number);
    rest_ = rest_.subspan(isThere ? next - rest_.data() : rest_.size());
    return isThere ? number : 0;
  }

  // True if a value follows. Otherwise it has visited what stands in for one.
  bool takeTag(Tag &tag) {
    Payload bytes;
    tag = take(1, bytes) ? static_cast<Tag>(bytes[0]) : Tag::Omitted;
    if (tag == Tag::Value || tag == Tag::ListPart)
      return true;
    if (tag == Tag::Formatted)
      text(Kind::Formatted, 1);
    else if (tag == Tag::Unreadable && take(8, bytes))
      visitor_.leaf({.kind = Kind::Unreadable, .magnitude = littleEndian(bytes)});
    else
      visitor_.leaf({tag == Tag::Null    ? Kind::Null
                     : tag == Tag::Empty ? Kind::Empty
                                         : Kind::Omitted});
    return false;
  }

  void giveUp() {
    rest_ = {};
    visitor_.leaf({});
  }

  void value(const Type &type, unsigned nesting) {
    if (type.isScalar || type.kind == TypeKind::This)
      return scalar(type);
    Tag tag = Tag::Omitted;
    if (!takeTag(tag))
      return;
    if (nesting == MaxValueNesting)
      return giveUp();
    switch (type.kind) {
    case TypeKind::Void:
    case TypeKind::Opaque:
      return giveUp();
    case TypeKind::Struct:
      return parts(type, tag, nesting + 1);
    case TypeKind::Variant:
      return alternative(type, nesting + 1);
    case TypeKind::Reference:
    case TypeKind::Owner:
    case TypeKind::Optional:
    case TypeKind::Wrapper:
    case TypeKind::Category:
      return value(plan_.target(type), nesting + 1);
    case TypeKind::Time:
      return time(type);
    default:
      if (plan_.isText(type))
        return text(Kind::Text, plan_.target(type).size);
      return parts(type, tag, nesting + 1);
    }
  }

  void time(const Type &type) {
    const Type &count = plan_.target(type);
    Payload bytes;
    if (!count.isScalar || count.size > sizeof(std::uint64_t) || !take(count.size, bytes))
      return giveUp();
    Leaf leaf = integer(count, littleEndian(bytes));
    std::array<char, 64> text;
    if (spellTime(type, leaf.isNegative, static_cast<std::uint64_t>(leaf.magnitude), text)) {
      leaf.kind = Kind::Time;
      leaf.text = text.data();
    }
    visitor_.leaf(leaf);
  }

  void alternative(const Type &type, unsigned nesting) {
    std::size_t index = 0;
    if (bool unused = false; !takeCount(index, unused) || index >= type.memberCount)
      return giveUp();
    const Member &held = plan_.members(type)[index];
    const Type &heldType = plan_.type(held.type);
    const bool isVoid = heldType.kind == TypeKind::Void;
    if (type.details[2] == 0 || (index != 0 && !isVoid))
      return value(heldType, nesting);
    // An `expected` shows its error by name, and success without a value as {}.
    visitor_.open(Group::Struct);
    if (Payload tag; isVoid) {
      take(1, tag);
    } else {
      visitor_.name(held.name);
      value(heldType, nesting);
    }
    visitor_.close(Group::Struct, false, 0);
  }

  void parts(const Type &type, Tag tag, unsigned nesting) {
    const bool hasFields = type.kind == TypeKind::Struct;
    const Group group = hasFields && type.details[1] == 0 ? Group::Struct : Group::List;
    std::size_t count = 0;
    bool isCut = false;
    if (!takeCount(count, isCut) || (hasFields && count > type.memberCount))
      return giveUp();
    visitor_.open(group);
    std::size_t index = 0;
    for (; index < count && !rest_.empty(); ++index) {
      if (group == Group::Struct)
        visitor_.name(plan_.members(type)[index].name);
      value(hasFields ? plan_.type(plan_.members(type)[index].type) : plan_.target(type), nesting);
    }
    visitor_.close(group, isCut || index < count, tag == Tag::ListPart ? takeVarint() : 0);
  }

  void text(Kind kind, std::size_t width) {
    std::size_t size = 0;
    Payload bytes;
    Leaf leaf{kind};
    if (!takeCount(size, leaf.isCut) || !take(size, bytes))
      return giveUp();
    leaf.text = narrow(bytes, width);
    if (leaf.isCut)
      leaf.text = withoutBrokenEnd(leaf.text);
    visitor_.leaf(leaf);
  }

  std::string_view narrow(Payload bytes, std::size_t width) {
    if (width == 1)
      return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
    const auto unitAt = [&](std::size_t at) {
      return at + width > bytes.size()
                 ? 0
                 : static_cast<std::uint32_t>(littleEndian(bytes.subspan(at, width)));
    };
    narrowed_.clear();
    for (std::size_t at = 0; at + width <= bytes.size(); at += width) {
      std::uint32_t code = unitAt(at);
      if (width == 2 && code >> 10 == 0x36 && unitAt(at + 2) >> 10 == 0x37)
        code = 0x10000 + ((code & 0x3ff) << 10 | (unitAt(at += 2) & 0x3ff));
      appendUtf8(narrowed_, code);
    }
    return {narrowed_.data(), narrowed_.size()};
  }

  void scalar(const Type &type) {
    Payload bytes;
    if (!take(type.size, bytes))
      return giveUp();
    const UInt128 bits = littleEndian(bytes);
    switch (type.kind) {
    case TypeKind::Bool:
      return visitor_.leaf({.kind = Kind::Bool, .magnitude = bits & 1});
    case TypeKind::Float:
      return real(bits, type.details[0]);
    case TypeKind::This:
      if (type.details[1] != 0)
        takeVarint();
      [[fallthrough]];
    case TypeKind::Pointer:
      return visitor_.leaf({.kind = bits == 0 ? Kind::Null : Kind::Address, .magnitude = bits});
    case TypeKind::Character:
      return visitor_.leaf(
          {.kind = Kind::Character, .magnitude = bits, .text = narrow(bytes, type.size)});
    default:
      return visitor_.leaf(integer(type, bits));
    }
  }

  void real(UInt128 bits, std::uint64_t precision) {
    if (precision < 2 || precision > 113)
      return giveUp();
    const auto digits = static_cast<unsigned>(precision);
    visitor_.leaf({.kind = Kind::Float, .real = decodeFloat(bits, digits), .precision = digits});
  }

  Leaf integer(const Type &type, UInt128 bits) const {
    const bool isEnum = type.kind == TypeKind::Enum;
    const std::uint64_t width =
        isEnum || type.details[0] == 0 ? type.size * 8 : std::min(type.details[0], type.size * 8);
    Leaf leaf{isEnum ? Kind::Enum : Kind::Integer};
    leaf.isNegative = type.isSigned() && (bits >> (width - 1) & 1) != 0;
    leaf.magnitude = lowBits(leaf.isNegative ? -bits : bits, width);

    const auto number =
        static_cast<std::uint64_t>(leaf.isNegative ? -leaf.magnitude : leaf.magnitude);
    const std::span<const Member> enumerators = plan_.members(type);
    const auto found = std::ranges::find(enumerators, number, &Member::number);
    if (found != enumerators.end() && leaf.magnitude >> 64 == 0)
      leaf.text = found->name;
    return leaf;
  }

  const ValuePlan &plan_;
  Payload rest_;
  ValueVisitor &visitor_;
  Array<char> narrowed_;
};

} // namespace

void decodeValues(const ValuePlan &plan, Moment moment, Payload payload, ValueVisitor &visitor) {
  Decoder(plan, payload, visitor).decode(moment);
}

bool decodeThis(const ValuePlan &plan, Payload entry, CapturedThis &self) {
  const std::span<const ValueSlot> slots = plan.slots(Moment::Entry);
  if (slots.empty())
    return false;
  const Type &type = plan.type(slots.front().type);
  if (type.kind != TypeKind::This || entry.size() < type.size)
    return false;
  const std::uint8_t *next = entry.data() + type.size;
  std::uint64_t distance = 0;
  if (type.details[1] != 0 && !readVarint(next, entry.data() + entry.size(), distance))
    return false;
  const auto address = static_cast<std::uint64_t>(littleEndian(entry.first(type.size)));
  self = {address, address - distance, &type};
  return true;
}

} // namespace weft
