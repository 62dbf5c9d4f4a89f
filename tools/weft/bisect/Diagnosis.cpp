// The pass is found by cutting the pipeline short: with only the culprit's functions optimised, the
// search looks for the step after which the test first fails. Leaving out one pass at a time would
// not do, as another pass often makes the same change later.
#include "tools/weft/bisect/Diagnosis.h"

#include "common/pointcut/AspectOptions.h"
#include "tools/cli/Text.h"

#include <algorithm>

#include <fmt/core.h>

namespace weft::bisect {
namespace {

// A test that passes and fails at random gets through these runs once in 32 times.
constexpr int ConfirmingPasses = 3;
constexpr int ConfirmingFailures = 2;

struct Doubt {
  Assumption assumption;
  const char *text;
};

constexpr std::array<Doubt, 3> Doubts = {{
    {Assumption::NoSignedOverflow, "signed overflow wrapping"},
    {Assumption::StrictAliasing, "no strict aliasing"},
    {Assumption::NoNullDereference, "null checks kept"},
}};

} // namespace

std::string pointcutWord(const std::string &text) {
  if (text.find_first_of(" ,;&*#@\"\\()[]<>") == text.npos)
    return text;
  Array<char> quoted;
  appendQuoted(text, quoted);
  return {quoted.data(), quoted.size()};
}

std::string namesOf(const Project &project, const Candidates &functions) {
  std::string names;
  for (const std::size_t number : functions) {
    if (!names.empty())
      names += number == functions.back() ? " and " : ", ";
    names += project.candidates()[number].function.name;
  }
  return names;
}

// The steps of all units that hold one of the functions, as if they were compiled one by one.
std::vector<Diagnosis::UnitStep> Diagnosis::listSteps(const Candidates &functions) {
  project_.build({.optimised = functions, .focus = functions, .experiment = {.listSteps = true}});
  std::set<std::size_t> units;
  for (const std::size_t number : functions)
    units.insert(project_.candidates()[number].units.begin(),
                 project_.candidates()[number].units.end());
  std::vector<UnitStep> steps;
  for (const std::size_t unit : units)
    for (const Step &step : project_.reportOf(unit).steps)
      steps.push_back({step, unit});
  return steps;
}

bool Diagnosis::confirm(const Setup &passing, const std::string &passingText, const Setup &failing,
                        const std::string &failingText) {
  for (int run = 0; run < ConfirmingPasses; ++run)
    if (trials_.retest(passing, "confirming " + passingText) != Verdict::Pass)
      return false;
  for (int run = 0; run < ConfirmingFailures; ++run)
    if (trials_.retest(failing, "confirming " + failingText) != Verdict::Fail)
      return false;
  return true;
}

std::optional<Culprit> Diagnosis::narrow(const Candidates &functions, const fs::path &folder) {
  const std::vector<UnitStep> steps = listSteps(functions);
  const auto upTo = [&](std::size_t count) {
    Setup setup{.optimised = functions, .focus = functions};
    for (std::size_t index = 0; index < steps.size(); ++index)
      setup.stepLimits[steps[index].unit] += index < count;
    return setup;
  };
  const auto textFor = [&](std::size_t count) {
    return fmt::format("{} of {}", count, counted(steps.size(), "step"));
  };

  StepSearch search{.count = steps.size(), .test = [&](std::size_t count) {
                      return trials_.test(upTo(count), textFor(count));
                    }};
  for (std::size_t count = 1; count <= steps.size(); ++count) {
    const Step &step = steps[count - 1].step;
    if (step.mayHaveChanged)
      search.likely.push_back(count);
    // Few faults are the back end's, and one run rules out all its steps.
    if (step.mayHaveChanged && !step.inBackEnd && steps[count - 1].unit == steps[0].unit)
      search.first = count;
  }

  Culprit culprit{.functions = functions};
  if (const std::optional<std::size_t> count = findFailingStep(search)) {
    const auto &[step, unit] = steps[*count - 1];
    Setup failing = upTo(*count);
    failing.experiment = {.captureFolder = folder, .capturePass = step.pass};
    failing.capturedUnit = unit;
    fs::create_directories(folder);
    if (confirm(upTo(*count - 1), textFor(*count - 1), failing, textFor(*count))) {
      const Capture &capture = project_.reportOf(unit).capture;
      writeFile(folder / "reproduce.sh", capture.command + "\n");
      return Culprit{functions, step, folder, capture};
    }
    fs::remove_all(folder);
  }
  if (confirm({}, "nothing optimised", {.optimised = functions},
              counted(functions.size(), "function") + " optimised"))
    return culprit;
  return std::nullopt;
}

// The shortest term that selects this candidate alone.
std::string Diagnosis::termFor(std::size_t candidate) const {
  const CompiledFunction &function = project_.candidates()[candidate].function;
  const auto isUnique = [&](std::string CompiledFunction::*field) {
    return std::ranges::count(project_.candidates(), function.*field,
                              [&](const Candidate &other) { return other.function.*field; }) == 1;
  };
  // The prefix keeps a function named `all` or `system` from being read as a keyword.
  const bool isKeyword =
      std::ranges::count(std::array{"all", "none", "system", "program"}, function.symbol) != 0;
  std::string symbol = (isKeyword ? "::" : "") + pointcutWord(function.symbol);
  if (!isKeyword && isUnique(&CompiledFunction::name) &&
      pointcutWord(function.name) == function.name)
    return function.name;
  // Without source facts there is no line, and no `file:` term either.
  if (isUnique(&CompiledFunction::symbol) || function.line == 0)
    return symbol;
  return symbol + "&file:" + pointcutWord(shortPath(function.file));
}

const CompiledFunction &Diagnosis::functionOf(std::size_t candidate) const {
  return project_.candidates()[candidate].function;
}

bool Diagnosis::passes(const Setup &setup, const std::string &what) {
  return trials_.test(setup, fmt::format("{} with {}", namesOf(project_, setup.focus), what)) ==
         Verdict::Pass;
}

void Diagnosis::tryCures(Culprit &culprit) {
  for (const auto &[assumption, text] : Doubts) {
    if (passes({culprit.functions, culprit.functions, {.dropped = assumption}}, text)) {
      culprit.assumption = assumption;
      break;
    }
  }

  const std::string &pass = culprit.step.pass;
  Candidates focus = culprit.functions;
  for (const std::size_t number : culprit.functions)
    if (functionOf(number).symbol == culprit.step.symbol)
      focus = {number};
  if (!pass.empty() &&
      passes({culprit.functions, focus, {.skippedPass = pass}}, pass + " left out"))
    culprit.curedBySkipping = focus;
}

void Diagnosis::findWorkarounds(Culprit &culprit, const Candidates &others) {
  Candidates optimised = others;
  optimised.insert(optimised.end(), culprit.functions.begin(), culprit.functions.end());

  const std::string &pass = culprit.step.pass;
  if (!culprit.curedBySkipping.empty() &&
      passes({optimised, culprit.curedBySkipping, {.skippedPass = pass}},
             pass + " left out, and the rest optimised")) {
    std::string terms;
    for (const std::size_t number : culprit.curedBySkipping)
      terms += (terms.empty() ? "" : ",") + termFor(number);
    culprit.workarounds.push_back(
        "compile with " + cli::shellWord(fmt::format("--weft-skip-pass={}:{}", pass, terms)));
  }

  // One workaround in the source, for builds without Weft.
  Candidates markable = culprit.functions;
  std::erase_if(markable, [&](std::size_t number) { return functionOf(number).alwaysInlined; });
  const auto mark = [&](const Candidates &functions, const char *attribute) {
    culprit.workarounds.push_back(
        fmt::format("mark {} with __attribute__(({}))", namesOf(project_, functions), attribute));
  };
  if (culprit.functions.size() > 1) {
    for (const std::size_t number : markable)
      if (functionOf(number).symbol != culprit.step.symbol &&
          passes({optimised, {number}, {.neverInlined = true}}, "no inlining"))
        return mark({number}, "noinline");
    for (const std::size_t number : markable)
      if (trials_.test({without(optimised, {number})},
                       functionOf(number).name + " not optimised") == Verdict::Pass)
        return mark({number}, "optnone");
  }
  if (markable == culprit.functions)
    return mark(markable, "optnone");
  culprit.workarounds.push_back(
      fmt::format("replace always_inline on {} with optnone",
                  namesOf(project_, without(culprit.functions, markable))));
}

} // namespace weft::bisect
