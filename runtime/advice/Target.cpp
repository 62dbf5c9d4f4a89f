#include "runtime/advice/Target.h"

#include "common/pointcut/DeclaredTypes.h"
#include "common/pointcut/Syntax.h"
#include "runtime/capture/Description.h"

namespace weft {
namespace {

using namespace syntax;

// Takes a reference to an earlier part of a mangled name, and returns that part's number: S_ is 0,
// and S0_ is 1, in base 36. NotFound if none starts here.
std::size_t takeSubstitution(std::string_view &text) {
  if (charAt(text, 0) != 'S')
    return NotFound;
  std::size_t number = 0, at = 1;
  for (; isDigit(charAt(text, at)) || (charAt(text, at) >= 'A' && text[at] <= 'Z'); ++at)
    number = number * 36 + (isDigit(text[at]) ? text[at] - '0' : text[at] - 'A' + 10);
  if (charAt(text, at) != '_')
    return NotFound;
  text.remove_prefix(at + 1);
  return at == 1 ? 0 : number + 1;
}

// The template's own name is the first part of the name around the symbol, so there every
// substitution has a number that is one higher.
bool hasSymbol(const weft_target &target, const FunctionFacts &function) {
  std::string_view mangled = target.mangled, symbol = function.symbol;
  const auto isSpelledIn = [](std::string_view name, std::string_view text, std::string_view rest) {
    return name.find(slice(text, 0, text.size() - rest.size())) != NotFound;
  };
  while (!symbol.empty()) {
    std::string_view mangledRest = mangled, symbolRest = symbol;
    const std::size_t part = takeSubstitution(symbolRest);
    // S0_read and S1_read only look as if they began with substitutions.
    if (part != NotFound && takeSubstitution(mangledRest) == part + 1 &&
        !(isSpelledIn(function.name, symbol, symbolRest) &&
          isSpelledIn(target.name, mangled, mangledRest))) {
      mangled = mangledRest;
      symbol = symbolRest;
    } else if (charAt(mangled, 0) == symbol[0]) {
      mangled.remove_prefix(1);
      symbol.remove_prefix(1);
    } else {
      return false;
    }
  }
  return mangled == "EEE";
}

std::string_view fileName(std::string_view path) { return slice(path, path.rfind('/') + 1); }

std::string_view bracketsOf(std::string_view parameters) {
  return slice(parameters, 0, parameters.rfind(')') + 1);
}

class TargetFinder {
public:
  explicit TargetFinder(const weft_target &target) : target_(target) {
    name_.assign(target.name);
    parameters_.assign(bracketsOf(target.parameters));
  }

  bool isItself(const FunctionFacts &function) const {
    // A static function in a header has a copy in each file, and they all count.
    if (function.is(LocalSymbol) && target_.source && fileName(function.file) == function.module &&
        fileName(target_.source) != function.module)
      return false;
    if (target_.mangled && hasAt(function.symbol, 0, "_Z"))
      return hasSymbol(target_, function);
    return name_.names(function.name) && hasSameParameters(function);
  }

  // `itself` is null for a pure virtual method, and for one in another binary.
  bool isOverride(const FunctionFacts &function, const Site *itself) const {
    if (!target_.polymorphic_class || !function.is(DeclaredVirtual) ||
        (itself && !(itself->flags & DeclaredVirtual)))
      return false;
    std::string_view classes = function.classes;
    if (!endsWith(target_.name, slice(function.name, takeEntry(classes).size())))
      return false;
    const FunctionFacts base = itself ? itself->facts() : FunctionFacts{};
    const std::string_view baseClass = slice(base.classes, 0, std::strcspn(base.classes, "\n"));
    while (!classes.empty())
      if (const std::string_view each = takeEntry(classes);
          each == baseClass || target_.polymorphic_class->name.names(each))
        return std::strcmp(function.parameters, base.parameters) == 0 ||
               hasSameParameters(function);
    return false;
  }

private:
  bool hasSameParameters(const FunctionFacts &function) const {
    return qualifiersOf(function.parameters) == qualifiersOf(target_.parameters) &&
           parameters_.names(bracketsOf(function.parameters));
  }

  const weft_target &target_;
  TypeName name_, parameters_;
};

} // namespace

void narrowToTarget(const weft_target &target, Array<const Site *> &sites, std::size_t first) {
  const TargetFinder finder(target);
  const auto isItself = [&](const Site *site) { return finder.isItself(site->facts()); };
  const Site **const start = sites.begin() + first;
  const Site **const found = std::find_if(start, sites.end(), isItself);
  const Site *const itself = found != sites.end() ? *found : nullptr;
  const auto isOther = [&](const Site *site) {
    return !(itself && isItself(site)) && !finder.isOverride(site->facts(), itself);
  };
  sites.erase(std::remove_if(start, sites.end(), isOther), sites.end());
}

void explainMissingTarget(const weft_target &target, Message &error) {
  error.add("%s%s is not woven%s; compile its definition with weft-c++ or weft-cc, or its callers "
            "with --weft-calls=%s. An inline function is there only if some code calls it",
            target.name, target.parameters,
            target.polymorphic_class ? ", nor is any override of it" : "", target.name);
  if (!target.mangled)
    error.add(". Without RTTI, name an instance of a function template by a pointcut");
}

} // namespace weft
