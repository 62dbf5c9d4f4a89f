#include "common/values/Render.h"

#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace weft {
namespace {

using Kind = Leaf::Kind;

struct CodePoint {
  std::uint32_t code;
  std::size_t size; // zero if the text does not start with valid UTF-8
};

CodePoint firstCodePoint(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (lead < 0x80)
    return {lead, 1};
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || size > text.size())
    return {lead, 0};
  std::uint32_t code = lead & 0x7fU >> size;
  for (std::size_t index = 1; index < size; ++index) {
    if ((text[index] & 0xc0) != 0x80)
      return {lead, 0};
    code = code << 6 | (text[index] & 0x3f);
  }
  const std::uint32_t least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  const bool isValid = code >= least && code <= 0x10ffff && (code < 0xd800 || code >= 0xe000);
  return isValid ? CodePoint{code, size} : CodePoint{lead, 0};
}

// Controls, and the marks that break a line or reorder the text around them.
bool steersTerminal(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
         code == 0x200f || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

bool readsBackAs(const char *text, long double value, unsigned precision) {
  if (precision <= 24)
    return std::strtof(text, nullptr) == static_cast<float>(value);
  return precision == 53 ? std::strtod(text, nullptr) == static_cast<double>(value)
                         : std::strtold(text, nullptr) == value;
}

// The addresses among a call's values. A union shows one again as each of its other members, and
// those differ from run to run just as it does.
class AddressViews final : public ValueVisitor {
public:
  void leaf(const Leaf &value) override {
    // Only randomised addresses lie here, while a union's numbers seldom do.
    const bool isRandomised = value.magnitude >> 32 != 0 && value.magnitude >> 48 == 0;
    if (value.kind == Kind::Address && isRandomised && count_ < addresses_.size())
      addresses_[count_++] = static_cast<std::uint64_t>(value.magnitude);
  }

  bool has(const Leaf &value) const {
    if (value.kind != Kind::Integer && value.kind != Kind::Float)
      return false;
    const auto magnitude = static_cast<std::uint64_t>(value.magnitude);
    const std::uint64_t bits = value.kind == Kind::Float
                                   ? std::bit_cast<std::uint64_t>(static_cast<double>(value.real))
                               : value.isNegative ? static_cast<std::uint32_t>(-magnitude)
                                                  : magnitude;
    return std::ranges::any_of(std::span(addresses_).first(count_), [&](std::uint64_t address) {
      return bits == address || bits == static_cast<std::uint32_t>(address);
    });
  }

private:
  std::array<std::uint64_t, 64> addresses_;
  std::size_t count_ = 0;
};

class Renderer final : public ValueVisitor {
public:
  Renderer(ValueStyle style, Array<char> &out, bool namesSlots, const AddressViews *views = nullptr)
      : out_(out), views_(views), isJson_(style == ValueStyle::Json),
        hidesAddresses_(style == ValueStyle::Comparable), namesSlots_(namesSlots) {}

  void name(std::string_view name) override {
    if (depth_ == 0 && !namesSlots_)
      return;
    separate();
    addEscaped(name, isJson_ ? '"' : '\0');
    add(isJson_ ? ": " : "=");
    needsComma_ = false;
  }

  void leaf(const Leaf &value) override {
    separate();
    if (views_ && views_->has(value))
      return add("?");
    switch (value.kind) {
    case Kind::Bool:
      return add(value.magnitude != 0 ? "true" : "false");
    case Kind::Enum:
      if (!value.text.empty())
        return addEscaped(value.text, isJson_ ? '"' : '\0');
      [[fallthrough]];
    case Kind::Integer:
      return addInteger(value);
    case Kind::Character:
      return addEscaped(value.text, isJson_ ? '"' : '\'');
    case Kind::Float:
      return addFloat(value.real, value.precision);
    case Kind::Address:
      return addAddress("", value, "");
    case Kind::Unreadable:
      return addAddress("<unreadable ", value, ">");
    case Kind::Null:
      return add("null");
    case Kind::Empty:
      return add(isJson_ ? "null" : "nullopt");
    case Kind::Text:
    case Kind::Formatted:
    case Kind::Time:
      return addEscaped(value.text, isJson_ || value.kind == Kind::Text ? '"' : '\0', value.isCut);
    case Kind::Omitted:
      return addWord("{...}");
    }
  }

  void open(Group group) override {
    separate();
    add(group == Group::Struct ? "{" : "[");
    needsComma_ = false;
    ++depth_;
  }

  void close(Group group, bool isCut, std::uint64_t partsCut) override {
    if (isCut) {
      separate();
      add(isJson_ ? "\"..." : "...");
      if (partsCut != 0) {
        add(" ");
        addDigits(partsCut, 10);
        add(" more");
      }
      add(!isJson_ ? "" : group == Group::Struct ? R"(": "...")" : "\"");
    }
    add(group == Group::Struct ? "}" : "]");
    needsComma_ = true;
    --depth_;
  }

private:
  void add(std::string_view text) { out_.append(text); }

  void separate() {
    if (std::exchange(needsComma_, true))
      add(", ");
  }

  void addWord(std::string_view word) { addEscaped(word, isJson_ ? '"' : '\0'); }

  void addDigits(UInt128 number, unsigned base, std::size_t leastDigits = 1) {
    std::array<char, 40> digits;
    char *first = digits.end();
    for (; number >> 64 != 0; number /= base)
      *--first = "0123456789abcdef"[number % base];
    // Wide division is slow.
    for (auto rest = static_cast<std::uint64_t>(number);
         rest != 0 || first + leastDigits > digits.end(); rest /= base)
      *--first = "0123456789abcdef"[rest % base];
    add({first, digits.end()});
  }

  void addInteger(const Leaf &value) {
    add(value.isNegative ? "-" : "");
    addDigits(value.magnitude, 10);
  }

  void addAddress(std::string_view before, const Leaf &value, std::string_view after) {
    add(isJson_ ? "\"" : "");
    add(before);
    add("0x");
    if (hidesAddresses_)
      add("?");
    else
      addDigits(value.magnitude, 16);
    add(after);
    add(isJson_ ? "\"" : "");
  }

  // With the fewest digits that give the same number back.
  void addFloat(long double value, unsigned precision) {
    if (!std::isfinite(value))
      return addWord(std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    std::array<char, 64> text;
    const int sureDigits = precision <= 24 ? 6 : precision == 53 ? 15 : 18;
    for (int digits = sureDigits; digits <= 36; ++digits) {
      std::snprintf(text.data(), text.size(), "%.*Lg", digits, value);
      if (readsBackAs(text.data(), value, precision))
        break;
    }
    // The program's locale chose the decimal point.
    for (const char character : std::string_view(text.data()))
      if (std::string_view("0123456789+-e").find(character) != std::string_view::npos)
        out_.push(character);
      else if (!out_.empty() && out_.back() != '.')
        out_.push('.');
  }

  // A zero `quote` means none.
  void addEscaped(std::string_view text, char quote, bool isCut = false) {
    const std::string_view quotes(&quote, quote != '\0' ? 1 : 0);
    add(quotes);
    while (!text.empty()) {
      const std::size_t plain = std::ranges::find_if(text,
                                                     [&](char character) {
                                                       return character < ' ' || character > '~' ||
                                                              character == quote ||
                                                              character == '\\';
                                                     }) -
                                text.begin();
      add({text.data(), plain});
      text.remove_prefix(plain);
      if (!text.empty())
        text.remove_prefix(addSpecial(text));
    }
    add(isCut && isJson_ ? "..." : "");
    add(quotes);
    add(isCut && !isJson_ ? "..." : "");
  }

  // Returns the bytes that the first character takes.
  std::size_t addSpecial(std::string_view text) {
    const auto [code, size] = firstCodePoint(text);
    if (code == '\n' || code == '\t' || code == '\r') {
      add(code == '\n' ? "\\n" : code == '\t' ? "\\t" : "\\r");
    } else if (size != 0 && !steersTerminal(code)) {
      add(size == 1 ? "\\" : "");
      add({text.data(), size});
    } else if (isJson_ || size > 1) {
      add("\\u");
      addDigits(size == 0 ? 0xfffd : code, 16, 4);
    } else {
      add("\\x");
      addDigits(code, 16, 2);
    }
    return std::max<std::size_t>(size, 1);
  }

  Array<char> &out_;
  const AddressViews *views_;
  const bool isJson_, hidesAddresses_, namesSlots_;
  bool needsComma_ = false;
  unsigned depth_ = 0;
};

} // namespace

void renderValues(const ValuePlan &plan, Moment moment, Payload payload, ValueStyle style,
                  Array<char> &out) {
  const bool isObject = style == ValueStyle::Json && moment == Moment::Entry;
  if (isObject)
    out.push('{');
  AddressViews views;
  if (style == ValueStyle::Comparable)
    decodeValues(plan, moment, payload, views);
  Renderer renderer(style, out, moment == Moment::Entry, &views);
  decodeValues(plan, moment, payload, renderer);
  if (isObject)
    out.push('}');
}

void renderLeaf(const Leaf &value, ValueStyle style, Array<char> &out) {
  Renderer(style, out, false).leaf(value);
}

} // namespace weft
