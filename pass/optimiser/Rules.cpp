#include "pass/optimiser/Rules.h"

#include "common/pointcut/AspectOptions.h"
#include "pass/Options.h"

namespace weft {

bool OptimiserRules::parse(Options &options, Message &error) {
  const auto read = [&](CompileKey key, std::string_view terms, const char *fallback,
                        Pointcut &pointcut) {
    return options.parsePointcut(key, terms.empty() ? fallback : terms, "all", pointcut, error);
  };
  const auto readOption = [&](CompileKey key, const char *fallback, Pointcut &pointcut) {
    return read(key, options.text(key), fallback, pointcut);
  };

  // PASS:POINTCUT;PASS:POINTCUT has the shape of a list of aspects. Line ends join repeated flags.
  std::string skipText = options.text(CompileKey::SkipPass);
  std::ranges::replace(skipText, '\n', ';');
  Array<AspectText> entries;
  if (Message cause; !splitAspects(skipText, entries, cause))
    return error.fail("skip-pass takes PASS:POINTCUT, as in licm:parse, and not '%s'",
                      skipText.c_str());
  for (const AspectText &entry : entries) {
    skips.push_back({std::string(entry.name), {}});
    if (!read(CompileKey::SkipPass, entry.options, "all", skips.back().functions))
      return false;
  }

  return readOption(CompileKey::Optimize, "all", optimise) &&
         readOption(CompileKey::InlineCallers, "all", inlineCallers) &&
         readOption(CompileKey::InlineCallees, "all", inlineCallees) &&
         readOption(CompileKey::Explain, "none", explain);
}

} // namespace weft
