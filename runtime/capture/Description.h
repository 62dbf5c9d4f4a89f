// A function's signature as advice needs it, worked out when it is first asked for.
#pragma once

#include "common/values/Signature.h"
#include "common/values/TypeName.h"
#include "runtime/core/Binaries.h"
#include "runtime/core/Frame.h"

struct weft_type {
  const char *text;
  weft::TypeName name;
  std::size_t size;
  void (*destroy)(void *);
  std::uint64_t hash; // of the text and the size
};

namespace weft {

// Remembers the last type that was found to have some spelling, to spare the next comparison.
class TypeNote {
public:
  bool holds(const weft_type &type) const {
    return std::atomic_ref(hash_).load(std::memory_order_relaxed) == type.hash;
  }
  bool compare(const weft_type &type, std::string_view spelling) const;

private:
  mutable std::uint64_t hash_ = 0;
};

struct Value : weft_value {
  ValueSlot slot;
  ValueType shape;
  TypeNote note;
  std::string_view otherSpellings; // its entry in FunctionFacts::types

  bool is(const weft_type &other) const {
    // A reference may be to a type that is incomplete where the function is defined.
    return note.holds(other) || ((size == other.size || size == 0) &&
                                 (note.compare(other, shape.spelling) || isByTypedef(other)));
  }
  bool isByTypedef(const weft_type &other) const;
};

// A method's class, or one of its bases.
struct ClassPart {
  std::string_view name;
  // Where the vtable tells the offset of the virtual base that this lies in, or zero.
  std::int64_t vtableOffset;
  std::uint64_t offset;
  TypeNote note;
};

struct Description {
  const char *className = "";
  bool hasValues = false;
  bool hasThis = false;
  Value result{};
  Value self{};
  Array<Value> parameters;
  Array<ClassPart> classParts; // the class itself first
  Array<char> texts;

  const ClassPart *partOfType(const weft_type &type) const;
  // `this`, or else a first parameter that is an address. Null if there is neither.
  const Value *receiver() const;
};

// Needs no lock, and is safe in a signal handler. It has no values if memory ran out.
const Description &describe(const Site &site);
void forgetDescriptions(const Binary &binary);

// Why the function has no values, with the remedy, or null.
const char *whyNoValues(const Site &site);

inline bool adviceMayThrow(const Site &site) {
  // The optimiser has seen all of a light function, and may have told its callers.
  return (site.flags & (NoThrow | Light | Resumption)) == 0;
}

} // namespace weft
