#include "common/pointcut/DeclaredTypes.h"

#include "common/pointcut/Syntax.h"
#include "common/pointcut/Types.h"

namespace weft::syntax {
namespace {

// The text between the brackets.
std::string_view listIn(std::string_view parameters) {
  return slice(parameters, 1, parameters.rfind(')'));
}

std::string_view takeItem(std::string_view &list, std::string_view separator) {
  std::size_t end = 0;
  if (Fault unused; !findSeparator(list, end, separator, unused))
    end = list.size();
  const std::string_view item = trim(slice(list, 0, end));
  list = slice(list, end + 1);
  return item;
}

// `others` is an entry of FunctionFacts::types.
bool anySpelling(std::string_view canonical, std::string_view others, bool withBases, auto fits) {
  if (!canonical.empty() && fits(canonical))
    return true;
  while (!others.empty()) {
    const std::string_view spelling = takeItem(others, "\t");
    const bool isBase = hasAt(spelling, 0, "+");
    if (!spelling.empty() && (withBases || !isBase) && fits(slice(spelling, isBase ? 1 : 0)))
      return true;
  }
  return false;
}

// `Item` stands for a reference to one too, and `Item+` also for a pointer.
bool isOfType(std::string_view wanted, bool withDerived, std::string_view canonical,
              std::string_view others) {
  return anySpelling(canonical, others, withDerived, [&](std::string_view type) {
    const std::string_view object = slice(type, 0, type.find_last_not_of('&') + 1);
    return sameTypes(wanted, type) || (object != type && sameTypes(wanted, object)) ||
           (withDerived && endsWith(object, "*") && wanted.find('*') == NotFound &&
            sameTypes(wanted, slice(object, 0, object.size() - 1)));
  });
}

bool matchesWithTypedefs(std::string_view wanted, const FunctionFacts &function) {
  std::string_view declared = listIn(function.parameters), types = function.types;
  takeEntry(types);
  if (types.empty())
    return false;
  while (!wanted.empty() && !declared.empty()) {
    const std::string_view one = takeItem(wanted, ",");
    if (!anySpelling(takeItem(declared, ","), takeEntry(types), false,
                     [&](std::string_view type) { return sameTypes(one, type); }))
      return false;
  }
  return wanted.empty() && declared.empty();
}

} // namespace

unsigned qualifiersOf(std::string_view parameters) {
  const std::string_view text = slice(parameters, parameters.rfind(')') + 1);
  const auto references = static_cast<unsigned>(std::ranges::count(text, '&'));
  return std::min(references, 2U) | (text.find("const") != NotFound ? 4U : 0U) |
         (text.find("volatile") != NotFound ? 8U : 0U);
}

bool matchesParameters(std::string_view pattern, const FunctionFacts &function) {
  const auto list = [](std::string_view text) { return slice(text, 0, text.rfind(')') + 1); };
  return (qualifiersOf(pattern) & ~qualifiersOf(function.parameters)) == 0 &&
         (sameTypes(list(pattern), list(function.parameters)) ||
          matchesWithTypedefs(listIn(pattern), function));
}

bool returnsType(std::string_view wanted, bool withDerived, const FunctionFacts &function) {
  std::string_view types = function.types;
  return isOfType(wanted, withDerived, {}, takeEntry(types));
}

bool takesType(std::string_view wanted, bool withDerived, const FunctionFacts &function) {
  std::string_view declared = listIn(function.parameters), types = function.types;
  takeEntry(types);
  while (!declared.empty())
    if (isOfType(wanted, withDerived, takeItem(declared, ","), takeEntry(types)))
      return true;
  return false;
}

} // namespace weft::syntax
