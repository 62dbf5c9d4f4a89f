#include "runtime/aspects/inject/ResultText.h"

#include "common/pointcut/Syntax.h"
#include "runtime/platform/Names.h"
#include "runtime/support/Allocator.h"

#include <cerrno>
#include <cfloat>
#include <cstdlib>

namespace weft {
namespace {

using namespace syntax;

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

template <class T> bool store(const T &value, char *place) {
  std::memcpy(place, static_cast<const void *>(&value), sizeof value);
  return true;
}

} // namespace

ResultText::ResultText(const char *value, bool isQuoted)
    : value_(value), text_(value_), isQuoted_(isQuoted), integer_(parseInteger(value_)) {
  char *end = nullptr;
  errno = 0;
  asLongDouble_ = std::strtold(value, &end);
  isReal_ = !text_.empty() && !*end && errno == 0;
  asDouble_ = std::strtod(value, nullptr);
  asFloat_ = std::strtof(value, nullptr);
}

const ResultText *ResultText::parse(std::string_view quoted, weft_error *error) {
  return parseNested(quoted, 0, error);
}

ResultText *ResultText::parseNested(std::string_view quoted, unsigned depth, weft_error *error) {
  constexpr unsigned MaxDepth = 16;
  Array<char> plain;
  unquote(quoted, plain);
  const char *const value = plain.failed() ? nullptr : keepText({plain.data(), plain.size()});
  ResultText *const result = value ? create<ResultText>(value, hasAt(quoted, 0, "\"")) : nullptr;
  if (!result || depth == MaxDepth) {
    weft_fail(error, "return=: %s", result ? "its braces nest too deep" : "out of memory");
    return nullptr;
  }
  const bool isError = hasAt(quoted, 0, "unexpected(") || hasAt(quoted, 0, "std::unexpected(");
  result->hasBraces = isError || hasAt(quoted, 0, "{");
  if (!result->hasBraces)
    return result;
  const std::size_t start = quoted.find_first_of("({");
  if (skipBrackets(quoted, start) != quoted.size()) {
    weft_fail(error, "return=%s: expected the value to end at its closing bracket", value);
    return nullptr;
  }
  const std::string_view items = trim(slice(quoted, start + 1, quoted.size() - 1));
  if (!isError)
    return result->parseItems(items, depth, error) ? result : nullptr;
  ResultText *const item = parseNested(items, depth + 1, error);
  if (item)
    item->name = "error";
  return (result->firstItem = item) ? result : nullptr;
}

bool ResultText::parseItems(std::string_view items, unsigned depth, weft_error *error) {
  const auto isInName = [](char character) {
    return isWordCharacter(character) || character == ':';
  };
  for (const ResultText **link = &firstItem; !(items = trim(items)).empty();) {
    std::size_t end = 0;
    if (Fault fault; !findSeparator(items, end, ",", fault))
      return weft_fail(error, "return=%s: expected %s", value_, fault.expected);
    const std::size_t nameEnd = skipWhile(items, 0, isInName);
    const std::size_t sign = skipWhile(items, nameEnd, isSpace);
    const bool hasName = charAt(items, sign) == '=';
    ResultText *const item =
        parseNested(trim(slice(items, hasName ? sign + 1 : 0, end)), depth + 1, error);
    if (!item)
      return false;
    item->name = slice(items, 0, hasName ? nameEnd : 0);
    *link = item;
    link = &item->nextItem;
    items = slice(items, end + 1);
  }
  return true;
}

bool ResultText::writeScalar(const ValueType &type, char *place) const {
  switch (type.kind) {
  case TypeKind::Void:
    return text_ == "void";
  case TypeKind::Bool:
    place[0] = text_ == "true" || text_ == "1" ? 1 : 0;
    return place[0] != 0 || text_ == "false" || text_ == "0";
  case TypeKind::Character:
  case TypeKind::Signed:
  case TypeKind::Unsigned:
    if (text_ != "max")
      return integer_ && storeInteger(*integer_, type, place);
    for (std::uint64_t bit = 0; bit < valueBitsOf(type); ++bit)
      place[bit / 8] = static_cast<char>(place[bit / 8] | 1 << bit % 8);
    return true;
  case TypeKind::Float:
    return writeFloat(type, place);
  case TypeKind::Enum:
    return writeEnum(type, place);
  case TypeKind::Pointer:
  case TypeKind::CString:
    return writePointer(type, place);
  default:
    return false;
  }
}

bool ResultText::writeFloat(const ValueType &type, char *place) const {
  const auto storeUnlessOverflowed = [&](auto value) {
    return isReal_ && __builtin_isinf(value) == __builtin_isinf(asLongDouble_) &&
           store(value, place);
  };
  if (type.details[0] == FLT_MANT_DIG)
    return storeUnlessOverflowed(asFloat_);
  if (type.details[0] == DBL_MANT_DIG)
    return storeUnlessOverflowed(asDouble_);
  return type.details[0] == LDBL_MANT_DIG && storeUnlessOverflowed(asLongDouble_);
}

bool ResultText::writeEnum(ValueType type, char *place) const {
  std::string_view name = text_;
  name.remove_prefix(name.rfind(':') + 1);
  for (Member enumerator; type.takeMember(enumerator);)
    if (enumerator.name == name) {
      const bool isNegative = type.isSigned() && enumerator.number >> 63 != 0;
      return storeInteger({isNegative, isNegative ? -enumerator.number : enumerator.number}, type,
                          place);
    }
  return integer_ && storeInteger(*integer_, type, place);
}

bool ResultText::writePointer(const ValueType &type, char *place) const {
  if (type.kind == TypeKind::CString && isQuoted_)
    return (type.spelling == "const char *" || type.spelling == "char *") && store(value_, place);
  if (isNull())
    return true;
  // As MAP_FAILED and SIG_ERR are.
  if (text_ == "-1")
    return store(~std::uintptr_t{0}, place);
  return text_.starts_with("0x") && integer_ && storeInteger(*integer_, type, place);
}

bool ResultText::isEmptyOptional() const {
  return !isQuoted_ && (text_ == "nullopt" || text_ == "std::nullopt" || text_ == "null");
}

bool ResultText::isErrorName() const { return integer_ && hasAt(text_, 0, "E") && text_ != "EOF"; }

bool ResultText::isNull() const {
  return text_ == "null" || text_ == "NULL" || text_ == "nullptr" || text_ == "0";
}

} // namespace weft
