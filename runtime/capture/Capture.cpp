#include "runtime/capture/Capture.h"

#include "common/support/Varint.h"
#include "common/values/Payload.h"
#include "runtime/capture/Sequence.h"

#include <bit>
#include <charconv>

namespace weft {
namespace {

using payload::Count;
using payload::Tag;
using Type = ValuePlan::Type;
using Address = std::uintptr_t;

constexpr std::uint64_t UntilZero = ~std::uint64_t{0};

// The most that a slot takes if its size does not depend on the program's data, else zero.
std::size_t fixedBytes(const ValuePlan &plan, const ValueSlot &slot) {
  const Type &type = plan.type(slot.type);
  if (type.kind == TypeKind::This)
    return type.size + MaxVarintBytes;
  return type.isScalar && slot.passing == Passing::InFrame ? type.size : 0;
}

// A class's name without its namespaces, its template arguments or libc++'s leading underscores.
// Empty for a mangled name that is anything more.
std::string_view ownNameIn(std::string_view mangled) {
  for (const std::string_view prefix : {"*", "N", "St"})
    mangled.remove_prefix(mangled.starts_with(prefix) ? prefix.size() : 0);
  std::string_view name;
  while (!mangled.empty() && mangled[0] >= '1' && mangled[0] <= '9') {
    std::size_t size = 0;
    const char *const start =
        std::from_chars(mangled.data(), mangled.data() + mangled.size(), size).ptr;
    mangled.remove_prefix(start - mangled.data());
    name = {start, std::min(size, mangled.size())};
    mangled.remove_prefix(name.size());
  }
  if (mangled.empty() || (mangled[0] != 'E' && mangled[0] != 'I' && mangled[0] != '\0'))
    return {};
  name.remove_prefix(name.starts_with("__") ? 2 : 0);
  return name;
}

// Each function that writes a value returns false if it could not, and its caller takes back
// whatever it had written.
class Capturer {
public:
  Capturer(const ValuePlan &plan, const CaptureContext &context, std::span<std::uint8_t> out)
      : plan_(plan), context_(context), memory_(context.memory), out_(out), next_(out.data()) {}

  std::size_t capture(std::span<const ValueSlot> slots, Address values) {
    // The rest of the frame's page is stack too, and holds most of the caller's locals.
    memory_.stack = {values, (values | (MemoryReader::PageBytes - 1)) + 1};
    memory_.constants = context_.constants;

    // Each pass finds the pointers of one more level, and all that they lead to is fetched at once.
    memory_.defer();
    addSlots(slots, values);
    while (memory_.fetch())
      addSlots(slots, values);
    return written();
  }

private:
  void addSlots(std::span<const ValueSlot> slots, Address values) {
    next_ = out_.data();
    // Scalars are sure of their room, and the others share what is left.
    std::size_t promised = 0, sharers = 0;
    for (const ValueSlot &slot : slots) {
      promised += fixedBytes(plan_, slot);
      sharers += fixedBytes(plan_, slot) == 0;
    }
    for (const ValueSlot &slot : slots) {
      const std::size_t fixed = fixedBytes(plan_, slot);
      const std::size_t left = out_.size() - written();
      const std::size_t share = fixed != 0 ? fixed : (left - std::min(left, promised)) / sharers--;
      promised -= fixed;
      end_ = next_ + std::min(left, std::max<std::size_t>(share, 1));
      std::uint8_t *const start = next_;
      if (!addSlot(slot, values + slot.offset)) {
        next_ = start;
        if (fixed != 0 || !put(Tag::Omitted))
          break;
      }
    }
  }

  std::size_t written() const { return next_ - out_.data(); }
  std::size_t room() const { return end_ - next_; }

  template <class T> bool put(T value) {
    if (room() < sizeof value)
      return false;
    std::memcpy(next_, &value, sizeof value);
    next_ += sizeof value;
    return true;
  }

  static void setCount(std::uint8_t *place, std::size_t count, bool isCut) {
    const auto encoded = static_cast<Count>(count * 2 + isCut);
    std::memcpy(place, &encoded, sizeof encoded);
  }

  bool putUnreadable(Address address) {
    return put(Tag::Unreadable) && put(std::uint64_t{address});
  }

  bool addSlot(const ValueSlot &slot, Address place) {
    const Type &type = plan_.type(slot.type);
    const unsigned depth = std::min(context_.limits.depth, CaptureLimits::MaxDepth);
    if (slot.passing == Passing::InFrame) {
      memory_.object = {place, place + static_cast<Address>(type.size)};
      return type.kind == TypeKind::This ? addThis(type, place) : addValue(type, place, depth);
    }
    const Address object = *reinterpret_cast<const Address *>(place);
    // What is passed by value exists, wherever it lies. A reference may dangle.
    memory_.object = slot.isReference()
                         ? AddressRange{}
                         : AddressRange{object, object + static_cast<Address>(type.size)};
    return addTarget(type, object, depth);
  }

  bool addThis(const Type &type, Address place) {
    Address object = 0;
    if (!memory_.read(object, place) || room() < sizeof object + MaxVarintBytes)
      return false;
    put(object);
    if (type.details[1] != 0)
      next_ = writeVarint(next_, memory_.distanceFromCompleteObject(object));
    return true;
  }

  bool addTarget(const Type &type, Address address, unsigned depth) {
    if (address == 0)
      return put(Tag::Null);
    if (type.kind != TypeKind::Opaque && !memory_.isReadable(address))
      return putUnreadable(address);
    return put(Tag::Value) && addValue(type, address, depth);
  }

  bool addValue(const Type &type, Address address, unsigned depth) {
    if (type.isScalar) {
      if (room() < type.size || memory_.read(next_, address, type.size) != type.size)
        return false;
      next_ += type.size;
      return true;
    }
    if (hasFormatter(type, address))
      return addFormatted(type, address);

    const auto &details = type.details;
    Address pointer = 0;
    std::uint8_t flag = 0;
    switch (type.kind) {
    case TypeKind::Struct:
      return depth == 0 ? put(Tag::Omitted) : addStruct(type, address, depth - 1);
    case TypeKind::CString:
      if (!memory_.read(pointer, address))
        return false;
      if (pointer == 0)
        return put(Tag::Null);
      return memory_.isReadable(pointer) ? addText(plan_.target(type), pointer, UntilZero, true)
                                         : putUnreadable(pointer);
    case TypeKind::Reference:
    case TypeKind::Owner:
      return memory_.read(pointer, address + details[1]) &&
             addTarget(plan_.target(type), pointer, depth);
    case TypeKind::Optional:
      if (!memory_.read(flag, address + details[2]))
        return false;
      if (flag == 0)
        return put(Tag::Empty);
      [[fallthrough]];
    case TypeKind::Wrapper:
    case TypeKind::Time:
      return put(Tag::Value) && addValue(plan_.target(type), address + details[1], depth);
    case TypeKind::Category:
      return addCategory(address);
    case TypeKind::Variant:
      return addVariant(type, address, depth);
    case TypeKind::Void:
    case TypeKind::Opaque:
    case TypeKind::This:
      return put(Tag::Omitted);
    default:
      return addSequence(type, address, depth);
    }
  }

  bool hasFormatter(const Type &type, Address address) {
    return context_.format && type.kind != TypeKind::CString && type.kind != TypeKind::Reference &&
           context_.format(type, nullptr, nullptr, 0) != NotFormatted &&
           memory_.isReadable(address) &&
           memory_.isReadable(address + std::max<std::uint64_t>(type.size, 1) - 1);
  }

  bool addFormatted(const Type &type, Address address) {
    if (!put(Tag::Formatted) || !put(Count{}) || room() == 0)
      return false;
    const auto limit =
        std::min<std::size_t>({room() - 1, context_.limits.characters, payload::MaxCount});
    if (!memory_.stopDeferring())
      return true;
    const std::size_t whole = context_.format(type, reinterpret_cast<const void *>(address),
                                              reinterpret_cast<char *>(next_), limit + 1);
    if (whole == NotFormatted)
      return false;
    setCount(next_ - sizeof(Count), std::min(whole, limit), whole > limit);
    next_ += std::min(whole, limit);
    return true;
  }

  // Its name() is virtual, and a capture runs none of the program's code. Without RTTI, its address.
  bool addCategory(Address object) {
    Address vtable = 0, info = 0, name = 0;
    std::array<char, 128> mangled;
    const bool isNamed = memory_.read(vtable, object) && memory_.read(info, vtable - sizeof info) &&
                         memory_.read(name, info + sizeof name);
    const std::string_view own = ownNameIn(
        {mangled.data(), isNamed ? memory_.read(mangled.data(), name, mangled.size()) : 0});
    if (own.empty())
      return put(Tag::Value) && put(object);
    return put(Tag::Formatted) && put(static_cast<Count>(own.size() * 2)) &&
           std::ranges::all_of(own, [&](char character) { return put(character); });
  }

  bool addVariant(const Type &type, Address address, unsigned depth) {
    std::uint64_t index = 0;
    if (!memory_.readNumber(index, address + type.details[0], type.details[1]))
      return false;
    // One that has lost its value has no alternative's index.
    if (index >= type.memberCount)
      return put(Tag::Omitted);
    const Member &held = plan_.members(type)[index];
    return put(Tag::Value) && put(static_cast<Count>(index * 2)) &&
           addValue(plan_.type(held.type), address + held.number / 8, depth);
  }

  bool addSequence(const Type &type, Address address, unsigned depth) {
    const Type &element = plan_.target(type);
    // The size of an incomplete type is not known, and these count their elements by it.
    if (element.size == 0 &&
        (type.kind == TypeKind::Bounded || type.kind == TypeKind::IteratorDeque))
      return put(Tag::Omitted);
    Sequence sequence(type, element.size, memory_);
    if (!sequence.open(address, context_.limits.elements))
      return false;
    if (sequence.isBroken() || (sequence.length() != 0 && !memory_.isReadable(sequence.start())))
      return putUnreadable(sequence.start());
    if (plan_.isText(type))
      return addText(element, sequence.start(), sequence.length(), type.kind == TypeKind::Array);
    return addList(sequence, type, depth);
  }

  bool addText(const Type &character, Address address, std::uint64_t length, bool endsAtZero) {
    const std::size_t width = character.size;
    if (!put(Tag::Value) || !put(Count{}))
      return false;
    const auto limit =
        std::min<std::uint64_t>({length, context_.limits.characters,
                                 std::min<std::size_t>(room(), payload::MaxCount) / width});

    const std::size_t count = endsAtZero ? copyUntilZero(address, limit, width)
                                         : memory_.read(next_, address, limit * width) / width;
    std::uint64_t following = 0;
    const bool isWhole =
        count == length ||
        (endsAtZero && memory_.readNumber(following, address + count * width, width) &&
         following == 0);
    setCount(next_ - sizeof(Count), count * width, !isWhole);
    next_ += count * width;
    return true;
  }

  // Returns how many characters came before a zero, the limit or what cannot be read.
  std::size_t copyUntilZero(Address address, std::size_t limit, std::size_t width) {
    const std::size_t size = limit * width;
    const std::uint64_t ones = width == 1   ? 0x0101010101010101
                               : width == 2 ? 0x0001000100010001
                                            : 0x0000000100000001;
    std::size_t done = 0;
    for (std::uint64_t word = 0; size - done >= sizeof word && memory_.read(word, address + done);
         done += sizeof word) {
      std::memcpy(next_ + done, &word, sizeof word);
      // The lowest character whose top bit this sets is the first that is zero.
      if (const std::uint64_t zeros = (word - ones) & ~word & ones << (8 * width - 1))
        return (done + std::countr_zero(zeros) / 8) / width;
    }
    for (std::uint64_t code = 0;
         done < size && memory_.readNumber(code, address + done, width) && code != 0; done += width)
      std::memcpy(next_ + done, &code, width);
    return done / width;
  }

  // Writes a count, then as many of the parts as can be written.
  template <class AddPart> bool addParts(std::uint64_t wanted, bool hasMore, AddPart addPart) {
    if (!put(Tag::Value) || !put(Count{}))
      return false;
    std::uint8_t *const countPlace = next_ - sizeof(Count);
    std::size_t count = 0;
    for (; count < std::min<std::uint64_t>(wanted, payload::MaxCount); ++count) {
      std::uint8_t *const start = next_;
      if (!addPart(count)) {
        next_ = start;
        break;
      }
    }
    setCount(countPlace, count, hasMore || count < wanted);
    return true;
  }

  bool addList(Sequence &sequence, const Type &type, unsigned depth) {
    const Type &element = plan_.target(type);
    const std::uint64_t length = sequence.length();
    const std::uint64_t shown = depth == 0 || element.size == 0
                                    ? 0
                                    : std::min<std::uint64_t>(length, context_.limits.elements);
    std::uint8_t *const tag = next_;
    std::uint64_t left = length;
    const auto addElement = [&](std::size_t index) {
      const Address address = sequence.takeElement();
      const bool isAdded =
          address != 0 && (type.kind == TypeKind::Bits
                               ? addBitField({.number = index % 8, .bitWidth = 1}, element, address)
                               : addValue(element, address, depth - 1));
      left -= isAdded;
      return isAdded;
    };
    if (!addParts(shown, shown < length, addElement))
      return false;
    if (left != 0 && sequence.isLengthKnown() && room() >= MaxVarintBytes) {
      *tag = static_cast<std::uint8_t>(Tag::ListPart);
      next_ = writeVarint(next_, left);
    }
    return true;
  }

  bool addStruct(const Type &type, Address address, unsigned depth) {
    const std::span<const Member> fields = plan_.members(type);
    return addParts(fields.size(), type.details[0] != 0, [&](std::size_t index) {
      const Member &field = fields[index];
      const Type &fieldType = plan_.type(field.type);
      return field.bitWidth != 0 ? addBitField(field, fieldType, address)
                                 : addValue(fieldType, address + field.number / 8, depth);
    });
  }

  bool addBitField(const Member &field, const Type &type, Address object) {
    const std::size_t first = field.number % 8;
    const std::size_t width = std::min<std::size_t>(field.bitWidth, type.size * 8);
    const std::size_t size = (first + width + 7) / 8;
    std::array<std::uint8_t, 17> bytes = {};
    if (room() < type.size || memory_.read(bytes.data(), object + field.number / 8, size) != size)
      return false;
    const auto bitAt = [&](std::size_t bit) {
      return bytes[(first + bit) / 8] >> (first + bit) % 8 & 1;
    };
    const int fill = type.isSigned() ? bitAt(width - 1) : 0;
    for (std::size_t start = 0; start < type.size * 8; start += 8) {
      unsigned byte = 0;
      for (std::size_t bit = 0; bit < 8; ++bit)
        byte |= (start + bit < width ? bitAt(start + bit) : fill) << bit;
      *next_++ = static_cast<std::uint8_t>(byte);
    }
    return true;
  }

  const ValuePlan &plan_;
  const CaptureContext &context_;
  MemoryReader memory_;
  const std::span<std::uint8_t> out_;
  std::uint8_t *next_;
  // Of the current slot's share.
  std::uint8_t *end_ = nullptr;
};

} // namespace

std::size_t captureValues(const ValuePlan &plan, Moment moment, const void *values,
                          const CaptureContext &context, std::span<std::uint8_t> out) {
  return Capturer(plan, context, out)
      .capture(plan.slots(moment), reinterpret_cast<Address>(values));
}

} // namespace weft
