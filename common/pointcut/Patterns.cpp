#include "common/pointcut/Patterns.h"

#include "common/pointcut/Types.h"

namespace weft::syntax {
namespace {

// Moves both on by one piece, if they agree or the name has a piece that patterns may leave out.
bool stepName(const char *&pattern, std::string_view name, std::size_t &at) {
  const char character = charAt(name, at);
  if (const std::size_t end = skipTemplateArguments(name, at); end != at) {
    if (*pattern == ArgumentsStart) {
      const char *close = std::strchr(pattern, ArgumentsEnd);
      if (!sameTypes({pattern + 1, close}, slice(name, at, end)))
        return false;
      pattern = close + 1;
    }
    at = end;
  } else if (character == *pattern && character != '\0' && character != ArgumentsStart) {
    ++pattern;
    ++at;
  } else if (*pattern == ' ') {
    ++pattern;
  } else if (character == ' ') {
    ++at;
  } else if (character == '#') {
    at = skipWhile(name, at + 1, isDigit);
  } else {
    return false;
  }
  return true;
}

// The first place from `at` on, outside template arguments, where the pattern could start.
std::size_t nextStart(const char *pattern, std::string_view name, std::size_t at) {
  const char first = *pattern == ArgumentsStart ? '<' : *pattern;
  while (at < name.size() && name[at] != first && first != ' ')
    at = std::max(at + 1, skipTemplateArguments(name, at));
  return at;
}

// Leaves out a lambda's number, as a pattern may.
struct NameHash {
  std::uint32_t value = 0;
  bool inNumber = false;

  void add(char character) {
    inNumber = character == '#' || (inNumber && isDigit(character));
    if (!inNumber && character != ' ')
      value = addToHash(value, character);
  }
};

} // namespace

std::size_t skipTemplateArguments(std::string_view name, std::size_t at) {
  if (charAt(name, at) != '<')
    return at;
  for (const std::size_t distance : {sizeof "operator" - 1, sizeof "operator<" - 1})
    if (at >= distance && skipOperator(name, at - distance) > at)
      return at;
  return std::min(skipBrackets(name, at), name.size());
}

bool matchesName(const char *pattern, std::string_view name, NameEnd end) {
  const char *afterStar = nullptr;
  std::size_t starEnd = 0;
  for (std::size_t at = 0;;) {
    if (*pattern == AnyText) {
      afterStar = ++pattern;
      if (*pattern == '\0')
        return true;
      at = starEnd = nextStart(pattern, name, at);
    } else if (*pattern == '\0' &&
               (at == name.size() || (end == NameEnd::AnyScope && hasAt(name, at, "::")))) {
      return true;
    } else if (!stepName(pattern, name, at)) {
      if (!afterStar || starEnd == name.size())
        return false;
      pattern = afterStar;
      starEnd = std::max(starEnd + 1, skipTemplateArguments(name, starEnd));
      at = starEnd = nextStart(pattern, name, starEnd);
    }
  }
}

bool matchesText(const char *pattern, std::string_view text) {
  const char *afterStar = nullptr;
  std::size_t starEnd = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (*pattern == '*') {
      afterStar = ++pattern;
      if (*pattern == '\0')
        return true;
      starEnd = at;
    } else if (*pattern == text[at]) {
      ++pattern;
      ++at;
    } else if (afterStar) {
      pattern = afterStar;
      at = starEnd = text.find(*pattern, starEnd + 1);
    } else {
      return false;
    }
  }
  return pattern[std::strspn(pattern, "*")] == '\0';
}

bool matchesPathEnd(const char *pattern, std::string_view path) {
  // Once the text before the first `*` fits, no later start can do better.
  const std::string_view head(pattern, std::strcspn(pattern, "*"));
  const bool hasStar = pattern[head.size()] != '\0';
  const auto fitsAt = [&](std::size_t at) {
    return (at == 0 || (path[at - 1] == '/' && *pattern != '/')) && hasAt(path, at, head);
  };
  if (!hasStar)
    return head.size() <= path.size() && fitsAt(path.size() - head.size());
  for (std::size_t at = 0; at < path.size(); at = path.find(*pattern, at + 1))
    if (fitsAt(at))
      return matchesText(pattern + head.size(), slice(path, at + head.size()));
  return false;
}

std::uint64_t letterPairsOf(std::string_view text) {
  std::uint64_t pairs = 0;
  for (std::size_t at = 1; at < text.size(); ++at)
    pairs |= letterPair(text[at - 1], text[at]);
  return pairs;
}

std::uint64_t letterPairsOfPattern(const char *pattern) {
  std::uint64_t pairs = 0;
  for (; *(pattern = skipPatternArguments(pattern)) != '\0'; ++pattern)
    if (isWordCharacter(pattern[0]) && isWordCharacter(pattern[1]))
      pairs |= letterPair(pattern[0], pattern[1]);
  return pairs;
}

std::uint32_t hashOfName(std::string_view name) {
  NameHash hash;
  for (std::size_t at = 0; at < name.size();) {
    if (const std::size_t end = skipTemplateArguments(name, at); end != at)
      at = end;
    else
      hash.add(name[at++]);
  }
  return hash.value;
}

std::uint32_t hashOfPattern(const char *pattern) {
  NameHash hash;
  for (; *(pattern = skipPatternArguments(pattern)) != '\0'; ++pattern)
    hash.add(*pattern);
  return hash.value;
}

} // namespace weft::syntax
