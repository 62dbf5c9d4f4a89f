// The lexical rules that pointcuts, aspect options and function names share: words, quotes,
// brackets and the token after `operator`.
#pragma once

#include "common/support/Array.h"
#include "common/support/Message.h"

#include <string_view>

namespace weft::syntax {

constexpr std::size_t NotFound = std::string_view::npos;

// string_view's own substr, and what is built on it, can throw and so needs the C++ library.
constexpr std::string_view slice(std::string_view text, std::size_t from,
                                 std::size_t to = NotFound) {
  to = std::min(to, text.size());
  from = std::min(from, to);
  return {text.data() + from, to - from};
}

constexpr bool hasAt(std::string_view text, std::size_t at, std::string_view part) {
  return slice(text, at, at + part.size()) == part;
}

constexpr bool endsWith(std::string_view text, std::string_view part) {
  return text.size() >= part.size() && hasAt(text, text.size() - part.size(), part);
}

// Zero past either end.
constexpr char charAt(std::string_view text, std::size_t at) {
  return at < text.size() ? text[at] : '\0';
}

constexpr bool isOneOf(char character, std::string_view set) {
  return std::ranges::find(set, character) != set.end();
}

constexpr bool isDigit(char character) { return character >= '0' && character <= '9'; }
constexpr bool isSpace(char character) { return character == ' ' || character == '\t'; }
constexpr bool isLineEnd(char character) { return character == '\n' || character == '\r'; }

constexpr bool isWordCharacter(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return ((byte | 0x20U) - 'a') < 26 || isDigit(character) || byte == '_' || byte == '$' ||
         byte >= 0x80;
}

constexpr std::size_t skipWhile(std::string_view text, std::size_t at, bool (*test)(char)) {
  while (at < text.size() && test(text[at]))
    ++at;
  return at;
}

// Removes the first entry from a list that has a line end after every entry.
inline std::string_view takeEntry(std::string_view &list) {
  const std::string_view entry = slice(list, 0, list.find('\n'));
  list = slice(list, entry.size() + 1);
  return entry;
}

std::string_view trim(std::string_view text);

// If the word `operator` starts here, the end of the punctuation after it, or else of the word.
// Otherwise `at`.
std::size_t skipOperator(std::string_view text, std::size_t at);

// From an opening bracket to just past its partner on that line, or NotFound.
std::size_t skipBrackets(std::string_view text, std::size_t at);

// A syntax error: a position in some text, and what should have been there.
struct Fault {
  std::size_t at = 0;
  const char *expected = nullptr;

  bool set(std::size_t position, const char *what) {
    *this = {position, what};
    return false;
  }
  // Quotes the text around the fault. Returns false.
  bool report(std::string_view text, Message &error) const;
};

// Advances `at` to the first of `separators` outside quotes and brackets, or to the end.
bool findSeparator(std::string_view text, std::size_t &at, std::string_view separators,
                   Fault &fault);

// Appends the text without its quotes, but at most `limit` bytes. Returns how much it read.
std::size_t unquote(std::string_view text, Array<char> &out, std::size_t limit = NotFound);

// Adds users' text in single quotes, shortened if it is long.
void addQuoted(Message &message, std::string_view text);

} // namespace weft::syntax
