#include "pass/Options.h"

#include "common/pointcut/Syntax.h"

#include <algorithm>

namespace weft {
namespace {

// An option that is one of two words, the first by default.
bool readChoice(const Options &options, CompileKey key, const char *first, const char *second,
                bool &isFirst, Message &error) {
  const std::string &text = options.text(key);
  isFirst = text.empty() || text == first;
  if (isFirst || text == second)
    return true;
  error.addText(compileOption(key).key);
  return error.fail("=%s is not known; use %s or %s", text.c_str(), first, second);
}

} // namespace

bool Options::parse(std::span<const std::string> flags, Message &error) {
  return texts_.read(flags, "-fplugin-arg-weft-", error) && parseWeaving(error) &&
         (!controlsOptimiser() || optimiser.parse(*this, error));
}

bool Options::parseWeaving(Message &error) {
  if (!readChoice(*this, CompileKey::Gate, "patch", "branch", patchGate, error) ||
      !readChoice(*this, CompileKey::Weave, "on", "off", weaves_, error))
    return false;
  if (!weaves_)
    return true;

  constexpr const char *DefaultScope = "all,-system";
  const std::string &scopeText = text(CompileKey::Scope);
  const std::string &lightText = text(CompileKey::Light);
  const std::string &callsText = text(CompileKey::Calls);
  const auto isGiven = [](const std::string &terms) { return !terms.empty() && terms != "none"; };
  weaves_ = scopeText != "none" || isGiven(callsText);
  return parsePointcut(CompileKey::Scope, scopeText.empty() ? DefaultScope : scopeText.c_str(),
                       DefaultScope, scope, error) &&
         (!isGiven(lightText) ||
          parsePointcut(CompileKey::Light, lightText, "all", light, error)) &&
         (!isGiven(callsText) ||
          parsePointcut(CompileKey::Calls, callsText, nullptr, calls, error));
}

bool Options::parsePointcut(CompileKey key, std::string_view terms, const char *base,
                            Pointcut &pointcut, Message &error) {
  Message cause;
  if (!pointcut.parse(terms, {.base = base, .compileTime = true}, cause))
    return error.addText(compileOption(key).key).fail(": %s", cause.text());

  for (const SourceFact fact :
       {SourceFact::Bases, SourceFact::Tags, SourceFact::File, SourceFact::Declaration})
    if (const std::string_view term = pointcut.termNeeding(fact); !term.empty())
      termNeedingSource.assign(compileOption(key).key).append(": '").append(term).append("'");
  for (std::string_view files = pointcut.files(); !files.empty();)
    rulesFiles.emplace_back(syntax::takeEntry(files));
  return true;
}

bool Options::callsSelectsLibraryFunction(std::string_view name) const {
  const std::string whole(name);
  return calls.matches({{.symbol = whole.c_str(), .name = whole.c_str(), .flags = InSystemHeader}});
}

std::string Options::moduleName(std::string_view sourceFile) const {
  const std::string &given = text(CompileKey::Module);
  return given.empty() ? std::string(sourceFile.substr(sourceFile.rfind('/') + 1)) : given;
}

bool Options::controlsOptimiser() const {
  return std::ranges::any_of(CompileOptions, [&](const CompileOption &option) {
    return option.id >= CompileKey::Optimize && !text(option.id).empty();
  });
}

} // namespace weft
