#include "common/pointcut/Types.h"

#include "common/pointcut/Syntax.h"

#include <cstdint>

namespace weft::syntax {
namespace {

struct Alias {
  std::string_view name, type;
};

constexpr std::string_view Long64 = sizeof(long) == 8 ? "long" : "long long";
constexpr std::string_view Unsigned64 = sizeof(long) == 8 ? "unsigned long" : "unsigned long long";
constexpr std::string_view SignedWord = sizeof(long) == 8 ? "long" : "int";
constexpr std::string_view UnsignedWord = sizeof(long) == 8 ? "unsigned long" : "unsigned";

// These are known with or without `std::`.
constexpr Alias IntegerAliases[] = {{"int8_t", "signed char"},  {"uint8_t", "unsigned char"},
                                    {"int16_t", "short"},       {"uint16_t", "unsigned short"},
                                    {"int32_t", "int"},         {"uint32_t", "unsigned"},
                                    {"int64_t", Long64},        {"uint64_t", Unsigned64},
                                    {"size_t", UnsignedWord},   {"ssize_t", SignedWord},
                                    {"ptrdiff_t", SignedWord},  {"intptr_t", SignedWord},
                                    {"uintptr_t", UnsignedWord}};

constexpr Alias OtherAliases[] = {{"std::string", "std::basic_string<char>"},
                                  {"std::wstring", "std::basic_string<wchar_t>"},
                                  {"std::string_view", "std::basic_string_view<char>"},
                                  {"std::istream", "std::basic_istream<char>"},
                                  {"std::ostream", "std::basic_ostream<char>"},
                                  {"_Bool", "bool"}};

constexpr std::string_view IgnoredWords[] = {"struct",   "class",    "union",     "enum",
                                             "typename", "restrict", "__restrict"};
constexpr std::string_view IntegerWords[] = {"unsigned", "signed", "long",   "short",
                                             "int",      "char",   "double", "__int128"};

bool isIn(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

bool isNameCharacter(char character) { return isWordCharacter(character) || character == ':'; }

std::string_view resolve(std::string_view name) {
  for (const Alias &alias : OtherAliases)
    if (name == alias.name)
      return alias.type;
  const std::string_view bare = slice(name, hasAt(name, 0, "std::") ? 5 : 0);
  for (const Alias &alias : IntegerAliases)
    if (bare == alias.name)
      return alias.type;
  return name;
}

// Reads qualified names and single punctuation marks, and drops what never tells types apart.
class Tokens {
public:
  explicit Tokens(std::string_view text) : text_(text) { next(); }

  std::string_view token() const { return token_; }
  bool is(std::string_view token) const { return token_ == token; }
  bool endsParameter() const { return is(",") || is(")") || is(""); }

  void next() {
    const bool impliesInt = is("unsigned") || is("long") || is("short");
    do
      read();
    while (isIn(IgnoredWords, token_) || (impliesInt && is("int")));
  }

  void skipArguments() { resumeAt(skipBrackets(text_, start_)); }

  bool skipDefault() {
    const std::size_t end = skipDefaultArgument(text_, start_);
    if (end == start_)
      return false;
    resumeAt(end);
    return true;
  }

  bool skipParameterName() {
    if (!isWordCharacter(charAt(token_, 0)) || isIn(IntegerWords, token_))
      return false;
    Tokens after = *this;
    after.next();
    if (!after.endsParameter())
      return false;
    *this = after;
    return true;
  }

private:
  void resumeAt(std::size_t at) {
    end_ = std::min(at, text_.size());
    next();
  }

  void read() {
    start_ = skipWhile(text_, end_, isSpace);
    end_ = std::max(start_ + 1, skipWhile(text_, start_, isNameCharacter));
    token_ = slice(text_, start_, end_);
    // 3UL is 3.
    while (isDigit(charAt(token_, 0)) && isOneOf(token_.back(), "uUlL"))
      token_.remove_suffix(1);
  }

  std::string_view text_, token_;
  std::size_t start_ = 0, end_ = 0;
};

// `Item` stands for shop::Item too, but `::Item` does not.
bool sameToken(std::string_view wanted, std::string_view canonical) {
  if (wanted == canonical)
    return true;
  if (hasAt(wanted, 0, "::"))
    return slice(wanted, 2) == canonical;
  return !wanted.empty() && endsWith(canonical, wanted) &&
         charAt(canonical, canonical.size() - wanted.size() - 1) == ':';
}

// `const T` is `T const`, so each bracket level notes which qualifiers only one side has had, and
// they must have cancelled out by the end of the type that they qualify.
class QualifierBalance {
public:
  bool take(Tokens &side) {
    if (!side.is("const") && !side.is("volatile"))
      return false;
    level() ^= side.is("const") ? Const : Volatile;
    side.next();
    return true;
  }

  bool pass(char punctuation) {
    if (isOneOf(punctuation, "<(")) {
      ++depth_;
      level() = punctuation == '(' ? InParameters : 0;
    } else if (isOneOf(punctuation, "*&,>)")) {
      // A parameter's own `const` is no part of the function's type.
      if (isOneOf(punctuation, ",)") && (level() & InParameters) != 0)
        level() = InParameters;
      if ((level() & (Const | Volatile)) != 0)
        return false;
      depth_ -= isOneOf(punctuation, ">)") ? 1 : 0;
    }
    return true;
  }

private:
  static constexpr unsigned Const = 1, Volatile = 2, InParameters = 4;

  std::uint8_t &level() { return levels_[depth_ % sizeof levels_]; }

  std::uint8_t levels_[64] = {};
  std::size_t depth_ = 0;
};

} // namespace

std::size_t skipUnwritten(std::string_view text, std::size_t at) {
  static constexpr std::string_view Scopes[] = {
      "(anonymous namespace)::", "__cxx11::", "__1::", "__ndk1::", "_V2::"};
  if (hasAt(text, at, "[abi:")) {
    const std::size_t end = skipWhile(text, at + 5, isWordCharacter);
    return charAt(text, end) == ']' ? end + 1 : at;
  }
  if (isOneOf(charAt(text, at), "(_") && !isWordCharacter(charAt(text, at - 1)))
    for (const std::string_view scope : Scopes)
      if (hasAt(text, at, scope))
        return at + scope.size();
  return at;
}

std::size_t skipDefaultArgument(std::string_view text, std::size_t at) {
  static constexpr std::string_view Defaults[] = {"std::allocator", "std::char_traits",
                                                  "std::less",      "std::default_delete",
                                                  "std::hash",      "std::equal_to"};
  if (charAt(text, at) != ',')
    return at;
  const std::size_t start = skipWhile(text, at + 1, isSpace);
  const std::size_t nameEnd = skipWhile(text, start, isNameCharacter);
  if (charAt(text, nameEnd) != '<' || !isIn(Defaults, slice(text, start, nameEnd)))
    return at;
  const std::size_t end = skipBrackets(text, nameEnd);
  return end == NotFound ? at : end;
}

void appendTypes(std::string_view written, Array<char> &out) {
  if (charAt(written, 0) == '(' && trim(slice(written, 1, written.size() - 1)) == "void")
    written = "()";
  std::size_t nameStart = out.size();
  const auto name = [&] { return slice({out.data(), out.size()}, nameStart); };
  for (std::size_t at = 0; at < written.size();) {
    if (const std::size_t next = skipUnwritten(written, at); next != at) {
      at = next;
      continue;
    }
    const char character = written[at++];
    if (isSpace(character)) {
      at = skipWhile(written, at, isSpace);
      if (endsWith(name(), "::") || (hasAt(written, at, "::") && name() != "const"))
        continue;
    }
    if (isNameCharacter(character)) {
      out.push(character);
      continue;
    }
    if (const std::string_view type = resolve(name()); type.data() != name().data()) {
      out.resize(nameStart);
      out.append(type);
    }
    out.push(isSpace(character) ? ' ' : character);
    nameStart = out.size();
  }
}

bool sameTypes(std::string_view wanted, std::string_view canonical) {
  Tokens left(wanted);
  Tokens right(canonical);
  QualifierBalance qualifiers;
  bool afterType = false;
  while (!left.is("") || !right.is("")) {
    if (qualifiers.take(left) || qualifiers.take(right))
      continue;
    if (sameToken(left.token(), right.token())) {
      const char first = charAt(left.token(), 0);
      if (!qualifiers.pass(first))
        return false;
      afterType = !isOneOf(first, "(<,");
      left.next();
      right.next();
    } else if (right.is("<") && afterType) {
      right.skipArguments();
    } else if (!(left.is(">") && right.skipDefault()) && !(right.is(">") && left.skipDefault()) &&
               !(afterType && right.endsParameter() && left.skipParameterName())) {
      return false;
    }
  }
  return true;
}

} // namespace weft::syntax
