// No constructor runs. An object starts as zeros, which is right for numbers, and for the empty
// vectors, optionals and smart pointers of both libraries. Strings and error codes get more.
#include "runtime/aspects/inject/ResultObject.h"

#include "runtime/aspects/inject/CxxLibrary.h"
#include "runtime/capture/Description.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

const char *choicesFor(const ValueType &type) {
  switch (type.kind) {
  case TypeKind::Void:
    return "return=void skips it";
  case TypeKind::Bool:
    return "give true or false";
  case TypeKind::Character:
  case TypeKind::Signed:
  case TypeKind::Unsigned:
    return "give a whole number in its range, or max";
  case TypeKind::Float:
    return "give a number in its range, inf or nan";
  case TypeKind::Enum:
    return "give one of its enumerators, or a number in its range";
  case TypeKind::Pointer:
    return "give null, -1 or an address";
  case TypeKind::CString:
    return "give null, or a text in double quotes";
  case TypeKind::Struct:
    return "give its fields, as in {code=5}";
  case TypeKind::Bounded:
    return "give {}";
  case TypeKind::Owner:
    return "give null";
  default:
    return "inject cannot make one; write a mock, or use delay=";
  }
}

bool isErrorCode(const ValueType &type) {
  return type.spelling == "std::error_code" || type.spelling == "std::error_condition";
}

template <class T> void store(char *place, T value) {
  std::memcpy(place, static_cast<const void *>(&value), sizeof value);
}

// A null text stands for a field that was left out.
class ObjectWriter {
public:
  // A trial writes to a place that is thrown away, and so allocates nothing.
  ObjectWriter(const Site &site, bool isTrial, weft_error *error)
      : signature_(site.facts().signature), isTrivial_(!(site.flags & ResultIsNotTrivial)),
        isTrial_(isTrial), error_(error) {}

  bool write(const ResultText *text, const ValueType &type, char *place) {
    whole_ = whole_ ? whole_ : text;
    switch (type.kind) {
    case TypeKind::Struct:
      return isErrorCode(type) ? writeErrorCode(text, type, place) : writeFields(text, type, place);
    case TypeKind::Variant:
      return writeVariant(text, type, place);
    case TypeKind::Optional:
      if (!text || text->isEmptyOptional())
        return true;
      place[type.details[2]] = 1;
      return write(text, targetOf(type), place + type.details[1]);
    case TypeKind::Wrapper:
    case TypeKind::Time:
      return targetOf(type).size == type.size ? write(text, targetOf(type), place)
                                              : cannotMake(type);
    case TypeKind::Array:
      return writeElements(text, type, place);
    case TypeKind::Counted:
    case TypeKind::ShortString:
      return writeText(text, type, place);
    case TypeKind::Owner:
      return !text || text->isNull() || doesNotFit(*text, type);
    case TypeKind::Bounded:
    case TypeKind::Bits:
      return isBlank(text) || doesNotFit(*text, type);
    case TypeKind::Opaque:
      // A null pointer to a data member is not all zero.
      return (isTrivial_ && isBlank(text) && type.spelling.find("::*") == type.spelling.npos) ||
             cannotMake(type);
    case TypeKind::Void:
    case TypeKind::Bool:
    case TypeKind::Character:
    case TypeKind::Signed:
    case TypeKind::Unsigned:
    case TypeKind::Float:
    case TypeKind::Enum:
    case TypeKind::Pointer:
    case TypeKind::CString:
      return !text || text->writeScalar(type, place) || doesNotFit(*text, type);
    default:
      return cannotMake(type);
    }
  }

private:
  static bool isBlank(const ResultText *text) {
    return !text || (text->hasBraces && !text->firstItem);
  }

  ValueType targetOf(const ValueType &type) const {
    return signature_.type(static_cast<std::uint32_t>(type.details[0]));
  }

  bool fail(const ValueType &type, const char *before, const char *after) const {
    return failWith(error_, Message().addText(before).addText(type.spelling).addText(after));
  }

  bool cannotMake(const ValueType &type) const {
    return fail(type, "inject cannot make a ", "; write a mock, or use throw= or delay=");
  }

  bool doesNotFit(const ResultText &text, const ValueType &type) const {
    Message message;
    if (&text == whole_)
      message.add("return=%s does not fit its result type, ", text.text());
    else
      message.addText(text.name).add("%s%s does not fit its field's type, ",
                                     text.name.empty() ? "" : "=", text.text());
    return failWith(error_, message.addText(type.spelling).add("; %s", choicesFor(type)));
  }

  bool hasNoField(const ResultText &item, ValueType type) const {
    Message message;
    message.addText(type.spelling);
    if (item.name.empty())
      message.addText(" was given too many values; it has ");
    else
      message.addText(" has no field '").addText(item.name).addText("'; it has ");
    const char *separator = "";
    for (Member field; type.takeMember(field); separator = ", ")
      message.addText(separator).addText(field.name);
    return failWith(error_, message.addText(*separator ? "" : "none"));
  }

  // By its name, or else by its position.
  static bool isFor(const ResultText &item, std::size_t itemIndex, const Member &field,
                    std::size_t fieldIndex) {
    return item.name.empty() ? itemIndex == fieldIndex : item.name == field.name;
  }

  static const ResultText *itemFor(const ResultText *text, const Member &field, std::size_t index) {
    const ResultText *last = nullptr;
    std::size_t itemIndex = 0;
    for (const ResultText *item = text ? text->firstItem : nullptr; item; item = item->nextItem)
      last = isFor(*item, itemIndex++, field, index) ? item : last;
    return last;
  }

  bool checkItems(const ResultText &text, const ValueType &type) const {
    std::size_t itemIndex = 0;
    for (const ResultText *item = text.firstItem; item; item = item->nextItem, ++itemIndex) {
      bool isKnown = false;
      ValueType fields = type;
      std::size_t index = 0;
      for (Member field; fields.takeMember(field);)
        isKnown |= isFor(*item, itemIndex, field, index++);
      if (!isKnown)
        return hasNoField(*item, type);
    }
    return true;
  }

  bool writeFields(const ResultText *text, const ValueType &type, char *place) {
    if (text && !text->hasBraces)
      return doesNotFit(*text, type);
    if (text && !checkItems(*text, type))
      return false;
    bool startsWithField = type.size <= 1;
    ValueType fields = type;
    std::size_t index = 0;
    for (Member field; fields.takeMember(field);) {
      startsWithField |= field.number == 0;
      const ResultText *const item = itemFor(text, field, index++);
      if (field.bitWidth != 0 ? item && !writeBits(*item, field, place)
                              : !write(item, signature_.type(field.type), place + field.number / 8))
        return false;
    }
    // A vtable pointer would come first.
    return isTrivial_ || (startsWithField && type.details[0] == 0) || cannotMake(type);
  }

  bool writeBits(const ResultText &text, const Member &field, char *place) {
    ValueType type = signature_.type(field.type);
    if (type.kind == TypeKind::Signed || type.kind == TypeKind::Unsigned)
      type.details[0] = field.bitWidth;
    char bytes[16] = {};
    if (!write(&text, type, bytes))
      return failWith(
          error_, Message()
                      .addText(field.name)
                      .add("=%s does not fit that field's %u bits", text.text(), field.bitWidth));
    for (std::uint64_t bit = 0; bit < std::min<std::uint64_t>(field.bitWidth, 8 * type.size);
         ++bit) {
      const std::uint64_t to = field.number + bit;
      place[to / 8] = static_cast<char>(place[to / 8] | (bytes[bit / 8] >> bit % 8 & 1) << to % 8);
    }
    return true;
  }

  bool writeElements(const ResultText *text, const ValueType &type, char *place) {
    const ValueType element = targetOf(type);
    if (text && !text->hasBraces && element.kind == TypeKind::Character && element.size == 1 &&
        std::strlen(text->text()) < type.details[1]) {
      std::ranges::copy(std::string_view(text->text()), place);
      return true;
    }
    const ResultText *item = text ? text->firstItem : nullptr;
    for (std::uint64_t index = 0; index < type.details[1]; ++index) {
      if (!write(item, element, place + index * element.size))
        return false;
      item = item ? item->nextItem : nullptr;
    }
    return ((!text || text->hasBraces) && !item) ||
           fail(type, "the value does not fit a ", "; give its elements in braces");
  }

  // EIO, 5 or {value=5}
  bool writeErrorCode(const ResultText *text, const ValueType &type, char *place) {
    ValueType fields = type;
    Member value, category;
    const void *const generic = genericErrorCategory();
    if (!fields.takeMember(value) || !fields.takeMember(category) || !generic)
      return fail(type, "a ", " needs a shared C++ library; link one, or write a mock");
    store(place + category.number / 8, generic);
    const bool hasBraces = text && text->hasBraces;
    if (hasBraces && itemFor(text, category, 1))
      return fail(type, "the category of a ", " is always the generic one; give only its value");
    return (!hasBraces || checkItems(*text, type)) &&
           write(hasBraces ? itemFor(text, value, 0) : text, signature_.type(value.type),
                 place + value.number / 8);
  }

  // One alternative by its name. An `expected` also takes its value alone, or an error's name.
  bool writeVariant(const ResultText *text, const ValueType &type, char *place) {
    const bool isExpected = type.details[2] != 0;
    const ResultText *const item = text ? text->firstItem : nullptr;
    ValueType fields = type;
    std::uint8_t index = 0;
    for (Member field; fields.takeMember(field); ++index) {
      const ValueType alternative = signature_.type(field.type);
      const bool isNamed = item && !item->nextItem && item->name == field.name;
      const bool takesWhole =
          isExpected ? index == 1 || (text && text->isErrorName()) : index == 0 && isBlank(text);
      if (!isNamed && !takesWhole)
        continue;
      // Only little-endian CPUs have signatures.
      place[type.details[0]] = static_cast<char>(index);
      return write(isNamed         ? item
                   : isBlank(text) ? nullptr
                                   : text,
                   alternative, place + field.number / 8);
    }
    return fail(type, "give one alternative of the ", " by its number, as in {1=5}");
  }

  bool writeText(const ResultText *text, const ValueType &type, char *place) {
    const bool isOwner = type.spelling.starts_with("std::basic_string<");
    // With another allocator, or wider characters.
    if (isOwner ? type.spelling != "std::basic_string<char>"
                : !isBlank(text) && type.spelling != "std::basic_string_view<char>")
      return cannotMake(type);
    if (text && text->firstItem)
      return fail(type, "give a ", " as a text in double quotes");
    const std::string_view characters = isBlank(text) ? "" : text->text();
    if (type.kind == TypeKind::ShortString)
      return writeShortString(characters, type, place);
    const char *data = characters.data();
    if (isOwner && !(data = keepInString(characters, place)))
      return cannotMake(type);
    store(place + type.details[1], data);
    store(place + type.details[2], characters.size());
    return true;
  }

  // After its pointer and its length, a string of libstdc++ has a short text or the capacity.
  const char *keepInString(std::string_view characters, char *string) const {
    constexpr std::size_t ShortBytes = 16;
    char *data = string + 2 * sizeof(void *);
    if (characters.size() >= ShortBytes) {
      OperatorNew *const allocate = findOperatorNew();
      if (!allocate || isTrial_)
        return allocate ? data : nullptr;
      store(data, characters.size());
      const RuntimeScope unhooked;
      data = static_cast<char *>(allocate(characters.size() + 1));
    }
    *std::ranges::copy(characters, data).out = '\0';
    return data;
  }

  bool writeShortString(std::string_view characters, const ValueType &type, char *place) const {
    if (characters.size() + 2 > type.size)
      return fail(type, "the text is too long for the inside of a ", "; shorten it");
    place[type.details[4] / 8] = static_cast<char>(characters.size() << type.details[4] % 8);
    std::ranges::copy(characters, place + type.details[5]);
    return true;
  }

  const Signature signature_;
  const bool isTrivial_, isTrial_;
  weft_error *const error_;
  const ResultText *whole_ = nullptr;
};

} // namespace

bool checkResult(const ResultText &text, const Site &site, weft_error *error) {
  const Value &result = describe(site).result;
  if (site.flags & NoReturn)
    return weft_fail(error, "it never returns; leave it out of the pointcut, or use delay=");
  if (result.slot.isReference())
    return weft_fail(error,
                     "inject cannot make a reference; write a mock, or use throw= or delay=");
  Array<char> place;
  if (!place.resize(result.size + 1))
    return weft_fail(error, "out of memory");
  std::ranges::fill(place, 0);
  if (!ObjectWriter(site, /*isTrial=*/true, error).write(&text, result.shape, place.data()))
    return false;
  if ((site.flags & NeverReturnsNull) && std::ranges::count(place, 0) == std::ssize(place))
    return weft_fail(error, "it is declared never to return null, so its callers do not check; %s",
                     adviceMayThrow(site) ? "use throw=std::bad_alloc" : "leave it out");
  return true;
}

void constructResult(const ResultText &text, const Site &site, void *place) {
  const Value &result = describe(site).result;
  std::memset(place, 0, result.size);
  ObjectWriter(site, /*isTrial=*/false, nullptr)
      .write(&text, result.shape, static_cast<char *>(place));
}

} // namespace weft
