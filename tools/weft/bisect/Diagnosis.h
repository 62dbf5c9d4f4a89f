// Takes a set of functions whose optimisation makes the test fail, and finds the pass, the likely
// cause and a way round it.
#pragma once

#include "tools/weft/bisect/Trials.h"

namespace weft::bisect {

struct Culprit {
  Candidates functions;
  // Its pass is empty if no single step could be confirmed.
  Step step;
  // Holds the capture's files.
  fs::path folder;
  Capture capture;
  // The test passes once the optimiser stops assuming this.
  Assumption assumption = Assumption::None;
  // Leaving the pass out for these cures the culprit on its own.
  Candidates curedBySkipping;
  // Each was tested. The smallest comes first.
  std::vector<std::string> workarounds;
};

class Diagnosis {
public:
  Diagnosis(Project &project, Trials &trials) : project_(project), trials_(trials) {}

  // Finds the step and captures it in `folder`. Nothing if further runs do not confirm the set.
  std::optional<Culprit> narrow(const Candidates &functions, const fs::path &folder);
  // Finds the likely cause, and whether leaving out the pass helps, with nothing else optimised.
  void tryCures(Culprit &culprit);
  // The test must be known to pass with only `others` optimised.
  void findWorkarounds(Culprit &culprit, const Candidates &others);

private:
  struct UnitStep {
    Step step;
    std::size_t unit;
  };

  std::vector<UnitStep> listSteps(const Candidates &functions);
  bool confirm(const Setup &passing, const std::string &passingText, const Setup &failing,
               const std::string &failingText);
  bool passes(const Setup &setup, const std::string &what);
  const CompiledFunction &functionOf(std::size_t candidate) const;
  std::string termFor(std::size_t candidate) const;

  Project &project_;
  Trials &trials_;
};

// Quoted only if the pointcut language could misread it.
std::string pointcutWord(const std::string &text);

// "parse", "parse and skipSpace"
std::string namesOf(const Project &project, const Candidates &functions);

} // namespace weft::bisect
