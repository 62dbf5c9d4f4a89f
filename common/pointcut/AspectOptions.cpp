#include "common/pointcut/AspectOptions.h"

#include "common/pointcut/Syntax.h"

namespace weft {
namespace {

using namespace syntax;

bool isKeyCharacter(char character) {
  return (character >= 'a' && character <= 'z') || character == '-';
}

AspectOption classify(std::string_view item) {
  const std::string_view key = slice(item, 0, skipWhile(item, 0, isKeyCharacter));
  if (key.empty() || charAt(item, key.size()) != '=' || key == "operator" || key == "-operator")
    return {.value = item};
  return {key, trim(slice(item, key.size() + 1))};
}

} // namespace

bool splitAspects(std::string_view text, Array<AspectText> &aspects, Message &error) {
  while (!(text = trim(text)).empty()) {
    // The name is cut off first, so that `trace:operator<` is seen to start with an operator.
    std::size_t nameEnd = 0;
    Fault fault;
    if (!findSeparator(text, nameEnd, ":;", fault))
      return fault.report(text, error);
    const std::string_view name = trim(slice(text, 0, nameEnd));
    const bool hasOptions = charAt(text, nameEnd) == ':';
    if (name.empty() && hasOptions)
      return Fault{0, "an aspect's name, such as trace"}.report(text, error);

    const std::size_t optionsStart = nameEnd + (hasOptions ? 1 : 0);
    const std::string_view rest = slice(text, optionsStart);
    std::size_t end = 0;
    if (!findSeparator(rest, end, ";", fault))
      return Fault{optionsStart + fault.at, fault.expected}.report(text, error);
    if (!name.empty() && !aspects.push({name, trim(slice(rest, 0, end))}))
      return error.fail("out of memory");
    text = slice(rest, end + 1);
  }
  return true;
}

bool splitOptions(std::string_view text, Array<AspectOption> &options, Message &error) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    Fault fault;
    if (!findSeparator(text, at, ",\r\n", fault))
      return Fault{fault.at - start, fault.expected}.report(slice(text, start), error);
    const std::string_view item = trim(slice(text, start, at));
    if (!item.empty() && !options.push(classify(item)))
      return error.fail("out of memory");
  }
  return true;
}

void appendUnquoted(std::string_view text, Array<char> &out) { unquote(text, out); }

void appendQuoted(std::string_view text, Array<char> &out) {
  out.push('"');
  for (const char character : text) {
    if (character == '"' || character == '\\')
      out.push('\\');
    out.push(character);
  }
  out.push('"');
}

} // namespace weft
