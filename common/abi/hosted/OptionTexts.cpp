#include "common/abi/hosted/OptionTexts.h"

#include <algorithm>
#include <cstdlib>
#include <strings.h>

namespace weft {
namespace {

// Build systems have many words for a switch, and as a pointcut each would select nothing.
const char *withoutSwitchWords(const CompileOption &option, const char *value) {
  const auto isOneOf = [&](std::initializer_list<const char *> words) {
    return (option.bareValue || option.id == CompileKey::Weave) &&
           std::ranges::any_of(words, [&](const char *word) { return !strcasecmp(word, value); });
  };
  if (isOneOf({"1", "on", "yes", "true"}))
    return option.takesTerms ? "all" : "on";
  if (isOneOf({"0", "off", "no", "false"}))
    return option.takesTerms ? "none" : "off";
  return value;
}

} // namespace

bool OptionTexts::read(std::span<const std::string> flags, const char *prefix, Message &error) {
  for (const std::string &flag : flags)
    if (!readFlag(flag, prefix, error))
      return false;
  for (const CompileOption &option : CompileOptions)
    if (const char *value = std::getenv(option.variable); value && (*this)[option.id].empty())
      add(option, value);
  return true;
}

bool OptionTexts::readFlag(const std::string &flag, const char *prefix, Message &error) {
  const std::size_t equals = flag.find('=');
  const std::string key = flag.substr(0, equals);
  // A wrapper adds it so that build tools see a change.
  if (key == "hash")
    return true;
  const CompileOption *option = findCompileOption(key);
  if (!option) {
    error.add("unknown option %s%.100s; the keys are", prefix, key.c_str());
    for (const CompileOption &known : CompileOptions)
      error.add(&known == CompileOptions.data() ? " " : ", ").addText(known.key);
    return false;
  }
  const char *value = equals == std::string::npos ? option->bareValue : &flag[equals + 1];
  if (!value || *value == '\0')
    return error.fail("%s%s needs '=' and a value: %s", prefix, key.c_str(), option->help);
  add(*option, value);
  return true;
}

void OptionTexts::add(const CompileOption &option, const char *value) {
  std::string &text = texts_[static_cast<std::size_t>(option.id)];
  if (option.takesTerms && !text.empty())
    text += '\n';
  else
    text.clear();
  text += withoutSwitchWords(option, value);
}

} // namespace weft
