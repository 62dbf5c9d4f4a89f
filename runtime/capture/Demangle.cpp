#include "runtime/capture/Demangle.h"

namespace weft {
namespace {

struct Code {
  std::string_view mangled, spelling;
};

constexpr Code Builtins[] = {{"v", "void"},
                             {"w", "wchar_t"},
                             {"b", "bool"},
                             {"c", "char"},
                             {"a", "signed char"},
                             {"h", "unsigned char"},
                             {"s", "short"},
                             {"t", "unsigned short"},
                             {"i", "int"},
                             {"j", "unsigned int"},
                             {"l", "long"},
                             {"m", "unsigned long"},
                             {"x", "long long"},
                             {"y", "unsigned long long"},
                             {"n", "__int128"},
                             {"o", "unsigned __int128"},
                             {"f", "float"},
                             {"d", "double"},
                             {"e", "long double"},
                             {"z", "..."},
                             {"Dn", "std::nullptr_t"},
                             {"Du", "char8_t"},
                             {"Ds", "char16_t"},
                             {"Di", "char32_t"}};

constexpr Code Abbreviations[] = {
    {"Sa", "std::allocator"},           {"Sb", "std::basic_string"},
    {"Ss", "std::basic_string<char>"},  {"Si", "std::basic_istream<char>"},
    {"So", "std::basic_ostream<char>"}, {"Sd", "std::basic_iostream<char>"}};

constexpr Code Suffixes[] = {{"P", " *"}, {"R", " &"}, {"O", " &&"}};

// The thread's stack may be small.
constexpr unsigned MaxNesting = 32;

bool isDigit(char character) { return character >= '0' && character <= '9'; }

class Demangler {
public:
  Demangler(std::string_view mangled, InlineTest isInline, Array<char> &out)
      : rest_(mangled), isInline_(isInline), out_(out) {}

  bool run() { return type() && rest_.empty() && !pool_.failed() && !ends_.failed(); }

private:
  char peek() const { return rest_.empty() ? '\0' : rest_[0]; }

  bool take(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    rest_.remove_prefix(found ? prefix.size() : 0);
    return found;
  }

  const Code *takeCode(std::span<const Code> codes) {
    for (const Code &code : codes)
      if (take(code.mangled))
        return &code;
    return nullptr;
  }

  std::string_view takeDigits() {
    const std::string_view digits(rest_.begin(), std::ranges::find_if_not(rest_, isDigit));
    rest_.remove_prefix(digits.size());
    return digits;
  }

  // Empty if there is none.
  std::string_view takeIdentifier() {
    std::size_t size = 0;
    for (const char digit : takeDigits())
      size = std::min(size * 10 + (digit - '0'), rest_.size());
    const std::string_view identifier(rest_.data(), size);
    rest_.remove_prefix(size);
    return identifier;
  }

  bool add(std::string_view text) { return out_.append(text); }
  std::string_view since(std::size_t start) const { return {out_.data() + start, out_.end()}; }

  // Later parts refer to earlier ones by number.
  bool remember(std::size_t start) {
    return pool_.append(since(start)) && ends_.push(pool_.size());
  }

  bool substitution() {
    if (const Code *const code = takeCode(Abbreviations))
      return add(code->spelling);
    take("S");
    std::size_t number = 0;
    if (!take("_")) {
      for (; isDigit(peek()) || (peek() >= 'A' && peek() <= 'Z'); rest_.remove_prefix(1))
        number = number * 36 + (isDigit(peek()) ? peek() - '0' : peek() - 'A' + 10);
      number = take("_") ? number + 1 : ends_.size();
    }
    return number < ends_.size() &&
           add({pool_.data() + (number ? ends_[number - 1] : 0), pool_.data() + ends_[number]});
  }

  bool type() {
    const bool isRead = ++nesting_ <= MaxNesting && anyType();
    --nesting_;
    return isRead;
  }

  bool anyType() {
    const std::size_t start = out_.size();
    if (const Code *const builtin = takeCode(Builtins))
      return add(builtin->spelling);
    if (const Code *const suffix = takeCode(Suffixes))
      return type() && add(suffix->spelling) && remember(start);
    if (take("K"))
      return (peek() == 'P' ? type() && add("const") : add("const ") && type()) && remember(start);
    // A template's parameter, in the signature of a local class's function, which is not shown.
    if (take("T"))
      return takeDigits(), take("_") && remember(start);
    if (peek() == 'S' && !rest_.starts_with("St"))
      return substitution() && (peek() != 'I' || (arguments() && remember(start)));
    return name() && remember(start);
  }

  bool name() {
    const std::size_t start = out_.size();
    if (take("Z"))
      return localName();
    if (take("N"))
      return nestedName();
    if (take("St"))
      add("std::");
    const std::string_view identifier = takeTaggedIdentifier();
    return !identifier.empty() && add(identifier) &&
           (peek() != 'I' || (remember(start) && arguments()));
  }

  std::string_view takeTaggedIdentifier() {
    take("L"); // internal linkage
    const std::string_view identifier = takeIdentifier();
    while (take("B"))
      takeIdentifier();
    return identifier;
  }

  bool nestedName() {
    while (take("K") || take("V") || take("R") || take("O")) {
    }
    const std::size_t start = out_.size();
    const char *const first = rest_.data();
    if (take("St"))
      add("std");
    else if (peek() == 'S' && !substitution())
      return false;
    while (peek() == 'I' ? arguments() : scope(start, first)) {
      if (take("E"))
        return true;
      remember(start);
    }
    return false;
  }

  bool scope(std::size_t start, const char *first) {
    const std::string_view identifier = takeTaggedIdentifier();
    const std::size_t end = out_.size();
    add(end == start ? "" : "::");
    const bool isSkipped = peek() != 'E' && peek() != 'I' &&
                           (identifier.starts_with("_GLOBAL__N") ||
                            isInline_({first, rest_.data()}, since(start), identifier));
    return !identifier.empty() && (isSkipped ? out_.resize(end) : add(identifier));
  }

  bool localName() {
    if (!name())
      return false;
    const std::size_t end = out_.size();
    while (!take("E"))
      if (!type())
        return false;
    if (!out_.resize(end) || !add("::") || !name())
      return false;
    // Which of the function's classes of that name it is.
    if (take("__"))
      return takeDigits(), take("_");
    if (rest_.size() >= 2 && rest_[0] == '_')
      rest_.remove_prefix(2);
    return true;
  }

  bool arguments() { return take("I") && add("<") && argumentList() && add(">"); }

  bool argumentList() {
    while (!take("E")) {
      if (take("J")) {
        if (!argumentList())
          return false;
        continue;
      }
      const std::size_t end = out_.size();
      add(out_.back() == '<' ? "" : ", ");
      if (!(take("L") ? literal() : type()))
        return false;
      // Trailing defaults are left out, and these are the ones that strings and containers have.
      if (since(end).starts_with(", std::char_traits<") ||
          since(end).starts_with(", std::allocator<"))
        out_.resize(end);
    }
    return true;
  }

  bool literal() {
    if (take("b"))
      return add(takeDigits() == "0" ? "false" : "true") && take("E");
    const std::size_t end = out_.size();
    return type() && out_.resize(end) && add(take("n") ? "-" : "") && add(takeDigits()) &&
           take("E");
  }

  std::string_view rest_;
  const InlineTest isInline_;
  Array<char> &out_;
  Array<char> pool_;
  Array<std::size_t> ends_;
  unsigned nesting_ = 0;
};

} // namespace

void appendDemangledType(std::string_view mangled, InlineTest isInline, Array<char> &out) {
  const std::size_t start = out.size();
  if (!Demangler(mangled, isInline, out).run() && out.resize(start))
    out.append(mangled);
}

} // namespace weft
