#include "runtime/aspects/inject/ResultText.h"

#include "runtime/platform/Names.h"
#include <cerrno>
#include <cfloat>
#include <cstdlib>

namespace weft {
namespace {

std::optional<Integer> parseInteger(const char *value) {
  std::string_view text = value;
  if (text == "EOF")
    return Integer{true, 1};
  if (text.size() == 3 && text.front() == '\'' && text.back() == '\'')
    return Integer{false, static_cast<unsigned char>(text[1])};
  const bool isNegative = text.starts_with('-');
  const std::size_t signs = isNegative || text.starts_with('+') ? 1 : 0;
  text.remove_prefix(signs);
  if (const int number = platform::errorNumberNamed(text))
    return Integer{isNegative, static_cast<std::uint64_t>(number)};
  if (text.empty() || text[0] < '0' || text[0] > '9')
    return std::nullopt;
  char *end = nullptr;
  errno = 0;
  const std::uint64_t magnitude = std::strtoull(value + signs, &end, 0);
  if (errno != 0 || *end)
    return std::nullopt;
  return Integer{isNegative, magnitude};
}

template <class T> bool store(const T &value, ResultBytes &out) {
  std::memcpy(out.bytes, static_cast<const void *>(&value), sizeof value);
  return true;
}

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
  case TypeKind::Optional:
    return "give nullopt";
  case TypeKind::Owner:
    return "give null";
  default:
    return "inject cannot make one; write a mock, or use delay=";
  }
}

} // namespace

ResultText::ResultText(const weft_option &option)
    : value_(option.value), text_(value_), isQuoted_(option.quoted[0] == '"'),
      integer_(parseInteger(value_)) {
  char *end = nullptr;
  errno = 0;
  asLongDouble_ = std::strtold(option.value, &end);
  isReal_ = !text_.empty() && !*end && errno == 0;
  asDouble_ = std::strtod(option.value, nullptr);
  asFloat_ = std::strtof(option.value, nullptr);
}

bool ResultText::encode(const Value &result, ResultBytes &out, weft_error *error) const {
  out = {};
  if (result.slot.isReference())
    return weft_fail(error, "inject cannot make a reference; write a mock, or use delay=");
  return fits(result.shape, out) ||
         weft_fail(error, "return=%s does not fit its result type, %s; %s", value_, result.type,
                   choicesFor(result.shape));
}

bool ResultText::fits(const ValueType &type, ResultBytes &out) const {
  switch (type.kind) {
  case TypeKind::Void:
    return text_ == "void";
  case TypeKind::Bool:
    out.bytes[0] = text_ == "true" || text_ == "1" ? 1 : 0;
    return out.bytes[0] != 0 || text_ == "false" || text_ == "0";
  case TypeKind::Character:
  case TypeKind::Signed:
  case TypeKind::Unsigned:
    if (text_ != "max")
      return integer_ && storeInteger(*integer_, type, out.bytes);
    for (std::uint64_t bit = 0; bit < valueBitsOf(type); ++bit)
      out.bytes[bit / 8] = static_cast<char>(out.bytes[bit / 8] | 1 << bit % 8);
    return true;
  case TypeKind::Float:
    return fitsFloat(type, out);
  case TypeKind::Enum:
    return fitsEnum(type, out);
  case TypeKind::Pointer:
  case TypeKind::CString:
    return fitsPointer(type, out);
  // Both libraries' empty optionals and smart pointers are all zero.
  case TypeKind::Optional:
    return text_ == "nullopt" || text_ == "std::nullopt" || text_ == "null";
  case TypeKind::Owner:
    return isNull();
  default:
    return false;
  }
}

bool ResultText::fitsFloat(const ValueType &type, ResultBytes &out) const {
  const auto storeUnlessOverflowed = [&](auto value) {
    return isReal_ && __builtin_isinf(value) == __builtin_isinf(asLongDouble_) && store(value, out);
  };
  if (type.details[0] == FLT_MANT_DIG)
    return storeUnlessOverflowed(asFloat_);
  if (type.details[0] == DBL_MANT_DIG)
    return storeUnlessOverflowed(asDouble_);
  return type.details[0] == LDBL_MANT_DIG && storeUnlessOverflowed(asLongDouble_);
}

bool ResultText::fitsEnum(ValueType type, ResultBytes &out) const {
  std::string_view name = text_;
  name.remove_prefix(name.rfind(':') + 1);
  for (Member enumerator; type.takeMember(enumerator);)
    if (enumerator.name == name) {
      const bool isNegative = type.isSigned() && enumerator.number >> 63 != 0;
      return storeInteger({isNegative, isNegative ? -enumerator.number : enumerator.number}, type,
                          out.bytes);
    }
  return integer_ && storeInteger(*integer_, type, out.bytes);
}

bool ResultText::fitsPointer(const ValueType &type, ResultBytes &out) const {
  if (type.kind == TypeKind::CString && isQuoted_)
    return (type.spelling == "const char *" || type.spelling == "char *") && store(value_, out);
  if (isNull())
    return true;
  // As MAP_FAILED and SIG_ERR are.
  if (text_ == "-1")
    return store(~std::uintptr_t{0}, out);
  return text_.starts_with("0x") && integer_ && storeInteger(*integer_, type, out.bytes);
}

bool ResultText::isNull() const {
  return text_ == "null" || text_ == "NULL" || text_ == "nullptr" || text_ == "0";
}

} // namespace weft
