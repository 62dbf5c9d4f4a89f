#include "common/pointcut/Syntax.h"

namespace weft::syntax {
namespace {

constexpr std::string_view OperatorWord = "operator";

// Longer tokens come before their prefixes.
constexpr std::string_view OperatorTokens[] = {
    "<=>", "<<=", ">>=", "->*", "()", "[]", "\"\"", "<<", ">>", "<=", ">=", "==", "!=", "&&",
    "||",  "++",  "--",  "->",  "+=", "-=", "*=",   "/=", "%=", "^=", "&=", "|=", "+",  "-",
    "*",   "/",   "%",   "^",   "&",  "|",  "~",    "!",  "=",  "<",  ">",  ","};

bool isContinuationByte(char character) { return (character & 0xC0) == 0x80; }

// False within a word or a path, as in `dir=my-operator,min=1us`.
bool mayStartOperator(std::string_view text, std::size_t at) {
  const char before = charAt(text, at - 1);
  if (before == '-')
    return !isWordCharacter(charAt(text, at - 2));
  if (before == ':')
    return charAt(text, at - 2) == ':';
  return !isWordCharacter(before) && before != '/' && before != '.' && before != '@';
}

bool isEscape(std::string_view text, std::size_t at) {
  return text[at] == '\\' && isOneOf(charAt(text, at + 1), "\"\\");
}

std::size_t skipQuotes(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && !isLineEnd(text[at]); at += isEscape(text, at) ? 2 : 1)
    if (text[at] == '"')
      return at + 1;
  return NotFound;
}

const char *partnerOf(char opening) {
  switch (opening) {
  case '"':
    return "a '\"' to close this one";
  case '<':
    return "a '>' to close this '<', or double quotes around it";
  case '(':
    return "a ')' to close this '(', or double quotes around it";
  case '[':
    return "a ']' to close this '[', or double quotes around it";
  default:
    return "a '}' to close this '{', or double quotes around it";
  }
}

// Shows the part of a long text that is near `focus`.
void addExcerpt(Message &message, std::string_view text, std::size_t focus) {
  constexpr std::size_t Reach = 100;
  const std::size_t from = skipWhile(text, focus > Reach ? focus - Reach : 0, isContinuationByte);
  const std::size_t to = skipWhile(text, from + 2 * Reach, isContinuationByte);
  message.addText(from > 0 ? "'..." : "'").addText(slice(text, from, to));
  message.addText(to < text.size() ? "...'" : "'");
}

} // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view Blanks = " \t\r\n";
  return slice(text, text.find_first_not_of(Blanks), text.find_last_not_of(Blanks) + 1);
}

std::size_t skipOperator(std::string_view text, std::size_t at) {
  const std::size_t wordEnd = at + OperatorWord.size();
  if (charAt(text, at) != 'o' || !hasAt(text, at, OperatorWord) ||
      isWordCharacter(charAt(text, wordEnd)) || !mayStartOperator(text, at))
    return at;
  const std::size_t start = skipWhile(text, wordEnd, isSpace);
  for (const std::string_view token : OperatorTokens)
    if (hasAt(text, start, token))
      return start + token.size();
  return wordEnd;
}

std::size_t skipBrackets(std::string_view text, std::size_t at) {
  // Inside any other bracket, '<' and '>' may be comparisons, so they are not counted.
  std::size_t angles = 0;
  std::size_t others = 0;
  for (; at < text.size(); ++at) {
    switch (text[at]) {
    case '(':
    case '[':
    case '{':
      ++others;
      break;
    case ')':
    case ']':
    case '}':
      if (others-- == 0)
        return NotFound;
      break;
    case '<':
      angles += others == 0 ? 1 : 0;
      break;
    case '>':
      angles -= others == 0 && charAt(text, at - 1) != '-' ? 1 : 0;
      break;
    case '\'':
      at += charAt(text, at + 2) == '\'' ? 2 : 0;
      break;
    case '"':
      if (const std::size_t end = skipQuotes(text, at);
          end != NotFound && charAt(text, at - 1) != '\'')
        at = end - 1;
      break;
    case 'o':
      at = std::max(at, skipOperator(text, at) - 1);
      break;
    case '\n':
    case '\r':
      return NotFound;
    default:
      continue;
    }
    if (angles == 0 && others == 0)
      return at + 1;
  }
  return NotFound;
}

bool Fault::report(std::string_view text, Message &error) const {
  const std::string_view before = slice(text, 0, at);
  const std::size_t continuations = std::ranges::count_if(before, isContinuationByte);
  addExcerpt(error, text, before.size());
  return error.fail(", column %zu: expected %s", before.size() - continuations + 1, expected);
}

bool findSeparator(std::string_view text, std::size_t &at, std::string_view separators,
                   Fault &fault) {
  while (at < text.size() && !isOneOf(text[at], separators)) {
    std::size_t next = std::max(at + 1, skipOperator(text, at));
    if (text[at] == '"')
      next = skipQuotes(text, at);
    else if (isOneOf(text[at], "<([{"))
      next = skipBrackets(text, at);
    if (next == NotFound)
      return fault.set(at, partnerOf(text[at]));
    at = next;
  }
  return true;
}

std::size_t unquote(std::string_view text, Array<char> &out, std::size_t limit) {
  bool quoted = false;
  std::size_t literalEnd = 0;
  std::size_t at = 0;
  for (std::size_t written = 0; at < text.size(); ++at) {
    // The quotes of operator""_km are part of its name.
    literalEnd = std::max(literalEnd, skipOperator(text, at));
    if (text[at] == '"' && at >= literalEnd) {
      quoted = !quoted;
      continue;
    }
    if (written++ == limit)
      break;
    at += quoted && isEscape(text, at) ? 1 : 0;
    out.push(text[at]);
  }
  return at;
}

void addQuoted(Message &message, std::string_view text) { addExcerpt(message, text, 0); }

} // namespace weft::syntax
