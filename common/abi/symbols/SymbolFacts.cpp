#include "common/abi/symbols/SymbolFacts.h"

#include "common/pointcut/Patterns.h"
#include "common/pointcut/Types.h"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>
#include <vector>

namespace weft {
namespace {

using namespace syntax;

std::string take(char *text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text ? text : "";
}

// The demangler writes 'lambda', 'lambda0' and so on, each with its parameters, or $_0 for one
// that no other object file can name.
std::size_t appendUnnamedType(std::string_view text, std::size_t at, std::string &out) {
  const auto lambda = [&](unsigned long number) {
    out += "{lambda#" + std::to_string(number) + "}";
  };
  const auto numberAt = [&](std::size_t place) {
    return std::strtoul(text.data() + place, nullptr, 10);
  };
  if (hasAt(text, at, "'unnamed")) {
    out += "{unnamed}";
    return skipWhile(text, at + 8, isDigit) + 1;
  }
  if (hasAt(text, at, "$_") && isDigit(charAt(text, at + 2)) &&
      !isWordCharacter(charAt(text, at - 1))) {
    lambda(numberAt(at + 2) + 1);
    return skipWhile(text, at + 2, isDigit);
  }
  if (!hasAt(text, at, "'lambda"))
    return at;
  lambda(isDigit(charAt(text, at + 7)) ? numberAt(at + 7) + 2 : 1);
  at = skipWhile(text, at + 7, isDigit) + 1;
  for (const char opening : {'<', '('})
    if (charAt(text, at) == opening)
      at = skipBrackets(text, at);
  return at;
}

std::size_t skipQualifiers(std::string_view text, std::size_t at) {
  for (const std::string_view qualifier : {" const", " volatile", " restrict", " &&", " &"})
    if (hasAt(text, at, qualifier))
      at += qualifier.size();
  return at;
}

// Respells demangled text as FunctionFacts.h says.
std::string respell(const std::string &demangled) {
  std::string text;
  for (std::size_t at = 0, next = 0; at < demangled.size(); at = next) {
    next = skipUnwritten(demangled, at);
    if (next == at)
      next = appendUnnamedType(demangled, at, text);
    if (next == at)
      text += demangled[next++];
  }

  std::string out;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = at;
    while (skipDefaultArgument(text, end) != end)
      end = skipDefaultArgument(text, end);
    if (end != at && charAt(text, skipWhile(text, end, isSpace)) == '>') {
      at = end;
      continue;
    }
    end = std::max(at + 1, skipOperator(text, at));
    if (end > at + 1 && text[end - 1] == '<') {
      // The demangler writes operator< with arguments as operator<<int>.
      const char next = charAt(text, end);
      end -= text[end - 2] == '<' && (isWordCharacter(next) || next == '>') ? 1 : 0;
      out.append(slice(text, at, end)).append(charAt(text, end) == '<' ? " " : "");
    } else if (hasAt(text, at, "operator\"\" ")) {
      out += "operator\"\"";
      ++end;
    } else {
      out += slice(text, at, end);
    }
    at = end;
  }
  return out;
}

struct Scope {
  std::string name;
  bool isFunction = false;

  bool cannotBeNamespace() const { return isFunction || name.find_first_of("<{") != NotFound; }
};

// Splits at `::`, and drops the return type and parameters of an enclosing function.
std::vector<Scope> splitScopes(std::string_view name) {
  std::vector<Scope> scopes(1);
  bool inConversion = false;
  for (std::size_t at = 0, end = 0; at < name.size(); at = end) {
    end = std::max({at + 1, skipOperator(name, at), skipTemplateArguments(name, at)});
    if (name[at] == '(') {
      end = std::min(skipBrackets(name, at), name.size());
      if (const std::size_t after = skipQualifiers(name, end); hasAt(name, after, "::")) {
        scopes.back().isFunction = true;
        inConversion = false;
        end = after;
        continue;
      }
    }
    if (!inConversion && hasAt(name, at, "::")) {
      scopes.emplace_back();
      end = at + 2;
    } else if (!inConversion && name[at] == ' ' && charAt(name, at + 1) != '<') {
      scopes.assign(1, {});
    } else {
      inConversion |= slice(name, at, end) == "operator";
      scopes.back().name += slice(name, at, end);
    }
  }
  return scopes;
}

// The demangler puts `const` after the type, and the source almost always before it.
void moveConstFirst(std::string &name) {
  constexpr std::string_view Start = "operator ", Const = " const";
  const std::size_t at = name.rfind(Const);
  if (hasAt(name, 0, Start) && at != NotFound && isOneOf(charAt(name, at + Const.size()), "*&") &&
      name.find('>', at) == NotFound && name[at - 1] != '*')
    name.erase(at, Const.size()).insert(Start.size(), "const ");
}

std::string join(std::span<const Scope> scopes) {
  std::string text;
  for (const Scope &scope : scopes)
    text.append(text.empty() ? "" : "::").append(scope.name);
  return text;
}

std::string qualifiersOf(const llvm::ItaniumPartialDemangler &demangler, const std::string &head) {
  if (!demangler.hasFunctionQualifiers())
    return "";
  const std::string whole = take(demangler.finishDemangle(nullptr, nullptr));
  const std::size_t at = whole.rfind(head);
  if (at == NotFound)
    return "";
  return std::string(slice(whole, at + head.size(), skipQualifiers(whole, at + head.size())));
}

void describeFunction(const llvm::ItaniumPartialDemangler &demangler, FunctionInfo &info) {
  const std::string name = take(demangler.getFunctionName(nullptr, nullptr));
  const std::string parameters = take(demangler.getFunctionParameters(nullptr, nullptr));
  info.parameters = respell(parameters) + qualifiersOf(demangler, name + parameters);

  std::vector<Scope> scopes = splitScopes(respell(name));
  // An enclosing `main` or C function has no parameters to be known by.
  if (hasAt(info.symbol, 0, "_ZZ") && std::ranges::none_of(scopes, &Scope::isFunction))
    scopes.front().isFunction = true;
  moveConstFirst(scopes.back().name);
  info.name = join(scopes);
  scopes.pop_back();
  if (scopes.empty())
    return;
  info.classes = join(scopes) + "\n";
  const bool isMethod = demangler.isCtorOrDtor() || demangler.hasFunctionQualifiers();
  const auto last = scopes.end() - (isMethod ? 1 : 0);
  info.namespaceName =
      join({scopes.begin(), std::ranges::find_if(scopes.begin(), last, &Scope::cannotBeNamespace)});
}

} // namespace

FunctionInfo factsFromSymbol(std::string_view symbol) {
  // LLVM marks an asm label with a leading \1.
  symbol = slice(symbol, charAt(symbol, 0) == '\1' ? 1 : 0);
  FunctionInfo info;
  info.symbol = info.name = symbol;
  info.flags = NameOnly;

  // The optimiser's copies have a suffix, such as .cold. The demangler points into this text.
  const std::string mangled(slice(symbol, 0, symbol.find('.')));
  llvm::ItaniumPartialDemangler demangler;
  if (!hasAt(mangled, 0, "_Z") || demangler.partialDemangle(mangled.c_str()))
    return info;
  if (demangler.isFunction())
    describeFunction(demangler, info);
  else
    info.name = respell(take(demangler.finishDemangle(nullptr, nullptr)));
  return info;
}

} // namespace weft
