#include "pass/Options.h"

#include <algorithm>
#include <cstdlib>

namespace weft {
namespace {

bool failUnknownKey(std::string_view key, Message &error) {
  error.add("unknown option '").addText(key).add("'; the options are");
  for (const CompileOption &option : CompileOptions)
    error.add(option.id == CompileKey::Scope ? " " : ", ").addText(option.key);
  return false;
}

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

bool Options::parse(std::span<const std::string> flags, bool hasSourceFacts, Message &error) {
  hasSourceFacts_ = hasSourceFacts;
  for (const std::string &flag : flags)
    if (!readFlag(flag, error))
      return false;
  for (const CompileOption &option : CompileOptions) {
    std::string &text = texts_[static_cast<std::size_t>(option.id)];
    if (const char *value = std::getenv(option.variable); value && text.empty())
      text = value;
  }
  return parseWeaving(error) && (!controlsOptimiser() || optimiser.parse(*this, error));
}

bool Options::readFlag(std::string_view flag, Message &error) {
  const std::size_t equals = flag.find('=');
  const std::string_view key = flag.substr(0, equals);
  // It is on the command line only so that build tools see a change.
  if (key == "hash")
    return true;
  const CompileOption *option = findCompileOption(key);
  if (!option)
    return failUnknownKey(key, error);

  const char *bareValue = option->bareValue ? option->bareValue : "";
  const std::string_view value = equals == flag.npos ? bareValue : flag.substr(equals + 1);
  if (value.empty())
    return error.add("option '").addText(key).fail("' needs a value: %s", option->help);

  std::string &text = texts_[static_cast<std::size_t>(option->id)];
  if (option->takesTerms && !text.empty())
    text.append("\n").append(value);
  else
    text = value;
  return true;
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
  weaves_ = scopeText != "none" || (!callsText.empty() && callsText != "none");
  return parsePointcut(CompileKey::Scope, scopeText.empty() ? DefaultScope : scopeText.c_str(),
                       DefaultScope, scope, error) &&
         (lightText.empty() || parsePointcut(CompileKey::Light, lightText, "all", light, error)) &&
         (callsText.empty() || parsePointcut(CompileKey::Calls, callsText, nullptr, calls, error));
}

bool Options::parsePointcut(CompileKey key, std::string_view terms, const char *base,
                            Pointcut &pointcut, Message &error) {
  Message cause;
  if (!pointcut.parse(terms, {.base = base, .compileTime = true}, cause))
    return error.addText(compileOption(key).key).fail(": %s", cause.text());

  for (const SourceFact fact : {SourceFact::Bases, SourceFact::Tags, SourceFact::File}) {
    const std::string_view term = pointcut.termNeeding(fact);
    if (hasSourceFacts_ || term.empty())
      continue;
    error.addText(compileOption(key).key).add(": '").addText(term);
    return error.fail("' needs facts from the source, and only names are known here; "
                      "compile the source with -fplugin= as well as -fpass-plugin=");
  }

  for (std::string_view files = pointcut.files(); !files.empty();) {
    const std::size_t end = files.find('\n');
    rulesFiles.emplace_back(files.substr(0, end));
    files.remove_prefix(end + 1);
  }
  return true;
}

bool Options::controlsOptimiser() const {
  return std::ranges::any_of(CompileOptions, [&](const CompileOption &option) {
    return option.id >= CompileKey::Optimize && !text(option.id).empty();
  });
}

} // namespace weft
