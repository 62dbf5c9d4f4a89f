// Prints what a search found.
#pragma once

#include "tools/weft/bisect/Diagnosis.h"

namespace weft::bisect {

struct Findings {
  std::vector<Culprit> culprits;
  SearchEnd end = SearchEnd::Undecided;
  std::size_t tests = 0;
  // Those that went into finding the functions, the first two included.
  std::size_t functionTests = 0;
};

std::string textSummary(const Findings &findings, const Project &project);
std::string jsonSummary(const Findings &findings, const Project &project);

} // namespace weft::bisect
