#include "tools/weft/bisect/Summary.h"

#include "tools/cli/Text.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace weft::bisect {
namespace {

using cli::jsonString;

struct Cause {
  const char *key;
  const char *advice;
};

// In the order of Assumption.
constexpr std::array<Cause, 4> Causes = {{
    {"", ""},
    {"signed-overflow", "a signed overflow: the test passes when signed arithmetic wraps here, as "
                        "with -fwrapv"},
    {"strict-aliasing", "an object read through another type: the test passes when types may alias "
                        "here, as with -fno-strict-aliasing"},
    {"null-dereference",
     "a null pointer used before it is checked: the test passes when such checks "
     "stay here, as with -fno-delete-null-pointer-checks"},
}};

const Cause &causeOf(const Culprit &culprit) {
  return Causes[static_cast<std::size_t>(culprit.assumption)];
}

std::string captured(const Culprit &culprit, const std::string &name) {
  return name.empty() ? "" : shortPath(culprit.folder / name);
}

std::string reproduction(const Culprit &culprit) {
  if (culprit.capture.command.empty())
    return "";
  return fmt::format("cd {} && {}", cli::shellWord(shortPath(culprit.folder)),
                     culprit.capture.command);
}

std::string describe(const Culprit &culprit, const Project &project) {
  std::string text;
  const auto row = [&](const char *label, const std::string &value) {
    if (!value.empty())
      text += fmt::format("  {:<11} {}\n", label, cli::terminalText(value));
  };
  row("pass", culprit.step.pass.empty()
                  ? "not found: it runs when linking or cannot be left out, or the test cannot tell"
                  : culprit.step.pass + (culprit.step.inBackEnd ? " (in the back end)" : ""));
  row("before", captured(culprit, culprit.capture.before));
  row("after", captured(culprit, culprit.capture.after));
  row("reproduce", reproduction(culprit));
  if (!culprit.capture.exact)
    row("", "(on its own, the pass gives other code than it did in the build)");
  row("look for", causeOf(culprit).advice);
  for (const std::size_t number : culprit.functions) {
    const CompiledFunction &function = project.candidates()[number].function;
    row("function", fmt::format("{} at {}{}", function.name, shortPath(function.file),
                                function.line ? fmt::format(":{}", function.line) : ""));
  }
  for (const std::string &workaround : culprit.workarounds)
    row(&workaround == &culprit.workarounds.front() ? "workaround" : "or", workaround);
  return text;
}

std::string stringOrNull(const std::string &text) {
  return text.empty() ? "null" : jsonString(text);
}

std::string toJson(const Culprit &culprit, const Project &project) {
  std::vector<std::string> names;
  std::vector<std::string> locations;
  for (const std::size_t number : culprit.functions) {
    const CompiledFunction &function = project.candidates()[number].function;
    names.push_back(jsonString(function.name));
    locations.push_back(fmt::format(R"({{"symbol": {}, "file": {}, "line": {}}})",
                                    jsonString(function.symbol), jsonString(function.file),
                                    function.line ? std::to_string(function.line) : "null"));
  }
  std::vector<std::string> workarounds(culprit.workarounds.size());
  std::ranges::transform(culprit.workarounds, workarounds.begin(), jsonString);
  return fmt::format(
      R"({{"functions": [{}], "pass": {},
   "locations": [{}],
   "before": {}, "after": {},
   "reproduce": {}, "reproduces_exactly": {},
   "likely_cause": {}, "workarounds": [{}]}})",
      fmt::join(names, ", "), stringOrNull(culprit.step.pass), fmt::join(locations, ", "),
      stringOrNull(captured(culprit, culprit.capture.before)),
      stringOrNull(captured(culprit, culprit.capture.after)), stringOrNull(reproduction(culprit)),
      culprit.capture.exact && !culprit.capture.command.empty(), stringOrNull(causeOf(culprit).key),
      fmt::join(workarounds, ", "));
}

} // namespace

std::string textSummary(const Findings &findings, const Project &project) {
  std::string text =
      fmt::format("Searched {} with {} and {}.\n", counted(project.candidates().size(), "function"),
                  counted(project.builds, "build"), counted(findings.tests, "test run"));
  if (!project.leftOut().empty())
    text += fmt::format("The build did not compile {} again, so there may be more culprits.\n",
                        cli::terminalText(project.leftOut()));
  else if (findings.end == SearchEnd::Complete)
    text += "The test passes with everything optimised but the following.\n";
  else if (findings.end == SearchEnd::Stopped)
    text += "The search stopped early, so there may be more culprits.\n";
  else
    text += "The test could not tell about the other functions, so there may be more culprits.\n";
  std::size_t number = 0;
  for (const Culprit &culprit : findings.culprits)
    text += fmt::format("\nCulprit {}: {}\n{}", ++number,
                        cli::terminalText(namesOf(project, culprit.functions)),
                        describe(culprit, project));
  return text;
}

std::string jsonSummary(const Findings &findings, const Project &project) {
  std::vector<std::string> culprits;
  culprits.reserve(findings.culprits.size());
  for (const Culprit &culprit : findings.culprits)
    culprits.push_back(toJson(culprit, project));
  return fmt::format(R"({{"culprits": [
  {}],
 "complete": {}, "candidates": {}, "builds": {}, "compilations": {}, "tests": {}, "function_tests": {}}}
)",
                     fmt::join(culprits, ",\n  "),
                     findings.end == SearchEnd::Complete && project.leftOut().empty(),
                     project.candidates().size(), project.builds, project.compilations,
                     findings.tests, findings.functionTests);
}

} // namespace weft::bisect
