// The calls that a sweep fails, as the first run lists them.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace weft::sweep {

struct Point {
  std::string function;
  // For `inject`: what selects the function, what fails it, and which of its calls this is.
  std::string term, failure;
  std::uint64_t number = 0;
  // Each process counts its own calls, so with several the path must tell them apart.
  std::string process, path;
  // Without debug information, the line is that of the caller's definition.
  std::string caller, file;
  std::uint32_t line = 0;
  bool isExactLine = false;
};

struct Survey {
  std::vector<Point> points;
  bool hasSeveralProcesses = false;
  std::set<std::string> infallible;
  // Nothing if no allocation function was selected, or the others could not be seen.
  std::optional<std::uint64_t> unreachedAllocations;
};

// Reads what common/abi/FaultPoints.h describes. With `byPath`, the copies that the optimiser has made
// of one path through the source count as one.
Survey readSurvey(std::string_view records, bool byPath);

} // namespace weft::sweep
