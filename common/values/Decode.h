// Turns the bytes that an entry or a return carries back into values. Any bytes are safe: the work
// is in proportion to their number, and what is missing shows as cut.
#pragma once

#include "common/values/ValuePlan.h"

namespace weft {

using Payload = std::span<const std::uint8_t>;
#if defined(__SIZEOF_INT128__)
__extension__ using UInt128 = unsigned __int128;
#else
__extension__ using UInt128 = unsigned _BitInt(128);
#endif

// A value with no parts.
struct Leaf {
  enum class Kind : std::uint8_t {
    Bool,
    Integer,
    Character, // `text` is the character, and `magnitude` its code
    Enum,      // `text` is the enumerator, if one has this value
    Float,
    Address,
    Null,
    Text,
    Formatted,  // `text` is what a user's formatter wrote
    Empty,      // an optional with no value
    Unreadable, // `magnitude` is the address
    Omitted,    // opaque, or past a limit
    Time,       // `text` spells it, and `magnitude` is its ticks
  };

  Kind kind = Kind::Omitted;
  bool isNegative = false;
  bool isCut = false; // more text followed
  UInt128 magnitude = 0;
  long double real = 0;
  unsigned precision = 0; // of a Float, in bits
  // Any bytes at all, valid during the visit. Wide text has been made UTF-8.
  std::string_view text;
};

// No visit goes deeper than this, and no capture comes near it.
constexpr unsigned MaxValueNesting = 48;

enum class Group : std::uint8_t { Struct, List };

class ValueVisitor {
public:
  // Comes before each value of a slot or a field. The result is `result`, and a parameter with no
  // name is `argN`, counted from 0.
  virtual void name(std::string_view /*name*/) {}
  virtual void leaf(const Leaf & /*value*/) {}
  virtual void open(Group /*group*/) {}
  // How many parts were cut is zero if it is not known.
  virtual void close(Group /*group*/, bool /*isCut*/, std::uint64_t /*partsCut*/) {}

protected:
  ~ValueVisitor() = default;
};

// References, smart pointers, optionals, variants and wrappers give way to what they hold.
void decodeValues(const ValuePlan &plan, Moment moment, Payload payload, ValueVisitor &visitor);

// The object of a method's call.
struct CapturedThis {
  std::uint64_t address = 0;
  // Where the complete object starts, by the vtable. The same as `address` if the class has none, or
  // in a constructor; then use the size and bases that `type` gives, as TypeKind::This describes.
  std::uint64_t completeObject = 0;
  const ValuePlan::Type *type = nullptr;
};

// False if the function is not a method or the entry's payload is too short.
bool decodeThis(const ValuePlan &plan, Payload entry, CapturedThis &self);

} // namespace weft
