// What a sweep found, as text and as JSON.
#pragma once

#include "tools/weft/sweep/Ending.h"
#include "tools/weft/sweep/Points.h"

namespace weft::sweep {

// The lists have an entry for each of the survey's points.
struct Findings {
  Survey survey;
  std::vector<Ending> endings;
  std::vector<std::string> commands; // that repeat each run
  std::size_t missedPoints = 0;
};

// A run that never made its call says nothing of the point, so it is only counted.
void dropMissedPoints(Findings &findings);

std::string asText(const Findings &findings);
std::string asJson(const Findings &findings);

} // namespace weft::sweep
