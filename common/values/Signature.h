// Reads a function's `signature` text: its result, `this` and parameters, their types, and where an
// armed call's frame keeps them. Nothing here allocates, and any text is safe to read.
//
// The first line lists the slots, and each later line is a type, numbered from 0. Tabs separate a
// line's items. For `bool shop::Cart::add(const Point &at, int count)`:
//
//   =24 0<TAB>=0 1 this<TAB>c&8 2 at<TAB>=16 3 count      [c]PASSING OFFSET TYPE NAME, result first
//   b1 1<TAB>bool                                         KIND SIZE ALIGNMENT DETAIL..., spelling
//   t8 8 40 0<TAB>shop::Cart *
//   S8 4 0<TAB>Point<TAB>0 0 3 x<TAB>32 0 3 y             and then its members
//   i4 4<TAB>int
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace weft {

// The comments give each kind's details. A `target` is a type's number; offsets are in bytes.
enum class TypeKind : char {
  Void = 'v',
  Bool = 'b',
  Character = 'c', // is signed. `signed char` and `unsigned char` are integers instead.
  Signed = 'i',    // its width in bits, if it is a _BitInt
  Unsigned = 'u',  // the same
  Float = 'f',     // bits of precision: 8, 11, 24, 53, 64 or 113
  Enum = 'e',      // is signed. Its members are enumerators.
  Pointer = 'p',   // nullptr_t too
  CString = 's',   // target: a pointer to characters
  // The class's size, and whether the object has a valid vtable pointer at entry. Its members are
  // the bases that are or lie in a virtual base, or do not start where the class does.
  This = 't',
  Reference = 'r', // target. Only a field has this kind: a slot says how it is passed.
  Array = 'a',     // target, count. Also vectors and complex numbers.
  // Whether fields are left out, and whether they go by position, as a tuple's do. Its members are
  // fields, inherited ones too.
  Struct = 'S',
  Opaque = 'o', // anything whose insides are not described

  // Library classes, by the layout that the compiler found.
  Wrapper = 'W',     // target, its offset
  Counted = 'n',     // target, offsets of the data pointer and the count
  Bounded = 'd',     // target, offsets of the begin and end pointers
  FixedSpan = 'x',   // target, offset of the data pointer, count
  ShortString = 'z', // as Counted, then: bit that is set if long, bit of the short count, offset
                     // of the short text
  Optional = 'O',    // target, its offset, offset of the flag
  Owner = 'w',       // target, offset of the pointer
  Prefixed = 'P',    // target, offset of the data pointer, bytes from the count to the data
  // Offset and size of the index, and whether it is an `expected`, whose first alternative is the
  // error. Its members are the alternatives, as fields.
  Variant = 'V',
  // Target, offsets of the pointer to the first node and of the count, then offsets in a node: of
  // the value and of the next node.
  Linked = 'l',
  // As Linked, but in place of the count's offset: whether the last node leads back to a header that
  // holds the first pointer as a node would. If not, it leads to null.
  Uncounted = 'L',
  Tree = 'T', // as Linked, with the left child for the next node and the right after it; the parent
  // Target, offsets of the first and last iterators. An iterator points to an
  // element, the two ends of its block, and that block's entry in the map.
  IteratorDeque = 'q',
  // Target, offsets of the pointer to the map and of the count, elements in a block, offset of the
  // first element's index.
  CountedDeque = 'Q',
  // Target, offsets of the begin and end pointers, offset and size of a count of bits past the end.
  Bits = 'B',
  // As Wrapper, of an integer's ticks. Then an Epoch, and a tick's length in seconds as a number of
  // units and the decimals of one: 25 and 2 for a quarter.
  Time = 'm',
  // A polymorphic object that shows as the name of its class. Failing that, it shows as its address,
  // whose type is the target.
  Category = 'C',
};

enum class Epoch : std::uint8_t { Unknown, Utc, Local };
constexpr unsigned MaxTimeDecimals = 18;

// A field, an enumerator or a base.
struct Member {
  // A field's offset in bits, an enumerator's value extended to 64 bits, a base's offset in bytes.
  std::uint64_t number = 0;
  std::uint32_t bitWidth = 0; // zero unless a bit-field
  std::uint32_t type = 0;     // of a field
  std::string_view name;
  // For a base that is or lies in a virtual base, `number` holds only in a complete object. This
  // many bytes before where the vtable pointer points is the virtual base's offset in any object.
  std::uint32_t vtableDistance = 0;
  std::uint32_t offsetInVirtualBase = 0;
};

struct ValueType {
  TypeKind kind = TypeKind::Opaque;
  std::uint64_t size = 0; // zero if incomplete
  std::uint64_t alignment = 0;
  std::array<std::uint64_t, 6> details = {};
  // Canonical, as in FunctionFacts, with no `const` of its own.
  std::string_view spelling;
  std::string_view members;

  bool isSigned() const {
    return kind == TypeKind::Signed ||
           ((kind == TypeKind::Character || kind == TypeKind::Enum) && details[0] != 0);
  }
  // Takes the next member off `members`. False at the end.
  bool takeMember(Member &member);
};

enum class Passing : char {
  InFrame = '=',
  // The frame holds the address of the parameter or result.
  Indirect = '*',
  LvalueReference = '&',
  RvalueReference = '%',
};

// The result, `this` or a parameter.
struct ValueSlot {
  std::string_view name; // empty if the source gives none
  Passing passing = Passing::InFrame;
  bool refersToConst = false;
  std::uint32_t offset = 0; // from the end of the frame's header
  std::uint32_t type = 0;   // of a reference, the type that it refers to

  bool isReference() const {
    return passing == Passing::LvalueReference || passing == Passing::RvalueReference;
  }
  // The object, given the end of the frame's header. For `this` it is the pointer. A result that is
  // a reference has no object until its address has been stored at `values + offset`.
  void *object(void *values) const {
    void *address = static_cast<char *>(values) + offset;
    if (passing != Passing::InFrame)
      std::memcpy(static_cast<void *>(&address), address, sizeof address);
    return address;
  }
};

// Each look-up scans the text, so keep what a hot path needs.
class Signature {
public:
  explicit Signature(std::string_view text);

  // True for light and name-only functions, and for the few whose passing cannot be described.
  bool empty() const { return result_.empty(); }

  ValueSlot result() const { return readSlot(result_); }
  bool hasThis() const { return !this_.empty(); }
  ValueSlot self() const { return readSlot(this_); }
  // Without `this`, and without the arguments that `...` stands for.
  std::size_t parameterCount() const;
  ValueSlot parameter(std::size_t index) const;
  // Opaque if there is no such type.
  ValueType type(std::uint32_t number) const;

  // To read everything in one pass: each takes the next one off this object. False at the end.
  bool takeParameter(ValueSlot &slot);
  bool takeType(ValueType &type);

private:
  static ValueSlot readSlot(std::string_view text);

  std::string_view result_, this_, parameters_, types_;
};

} // namespace weft
