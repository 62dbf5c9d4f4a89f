// Wildcard patterns for names, paths and plain text. Matching goes back only to the latest `*`, so
// it takes at most the pattern's length times the text's.
#pragma once

#include "common/pointcut/Syntax.h"

#include <cstdint>

namespace weft::syntax {

// A compiled name pattern is its literal characters and these marks.
constexpr char AnyText = '\1';
constexpr char ArgumentsStart = '\2'; // then `<...>`, as appendTypes writes it
constexpr char ArgumentsEnd = '\3';

// Compiles a name up to its parameters, and leaves `at` on their '(' or at the end.
bool compileName(std::string_view text, std::size_t &at, Array<char> &out, Fault &fault);
// Compiles the one type that the text has from `at` on. A '+' after its name sets `withDerived`.
bool compileType(std::string_view text, std::size_t at, bool &withDerived, Array<char> &out,
                 Fault &fault);
// Compiles `(...)` and any qualifiers after it.
bool compileParameters(std::string_view text, std::size_t at, Array<char> &out, Fault &fault);

enum class NameEnd { Whole, AnyScope };
bool matchesName(const char *pattern, std::string_view name, NameEnd end = NameEnd::Whole);

// In these, `*` is the only special character.
bool matchesText(const char *pattern, std::string_view text);
bool matchesPathEnd(const char *pattern, std::string_view path);

// If template arguments start at this place in a name, their end. Otherwise `at`.
std::size_t skipTemplateArguments(std::string_view name, std::size_t at);

// A set of the neighbouring characters in a text, hashed to 64 bits. A name can match a pattern only
// if it has all of the pattern's, which turns most names away in one instruction.
inline std::uint64_t letterPair(unsigned char first, unsigned char second) {
  return std::uint64_t{1} << ((first * 9U + second) % 64);
}
std::uint64_t letterPairsOf(std::string_view text);
std::uint64_t letterPairsOfPattern(const char *pattern);

// Equal for a name and any pattern without a wildcard that matches it.
std::uint32_t hashOfName(std::string_view name);
std::uint32_t hashOfPattern(const char *pattern);

// The next character of a compiled pattern that is outside template arguments.
inline const char *skipPatternArguments(const char *pattern) {
  while (*pattern == ArgumentsStart)
    pattern = std::strchr(pattern, ArgumentsEnd) + 1;
  return pattern;
}

constexpr std::uint32_t addToHash(std::uint32_t hash, char character) {
  hash = (hash ^ static_cast<unsigned char>(character)) * 0x9E3779B1U;
  return hash ^ (hash >> 15);
}

// Gives the hash of every beginning of every word in a text.
void hashWordBeginnings(std::string_view text, auto use) {
  std::uint32_t hash = 0;
  for (const char character : text) {
    hash = isWordCharacter(character) ? addToHash(hash, character) : 0;
    if (isWordCharacter(character))
      use(hash);
  }
}

// Gives some of those hashes of any text that a pattern matches: one for each of its words that
// follows no wildcard, nor a space, which the text need not have.
void hashPatternWords(const char *pattern, auto use) {
  for (bool beginsWord = true; *(pattern = skipPatternArguments(pattern)) != '\0';) {
    if (!isWordCharacter(*pattern)) {
      beginsWord = !isOneOf(*pattern, "* ") && *pattern != AnyText;
      ++pattern;
      continue;
    }
    std::uint32_t hash = 0;
    while (isWordCharacter(*pattern))
      hash = addToHash(hash, *pattern++);
    if (beginsWord)
      use(hash);
  }
}

} // namespace weft::syntax
