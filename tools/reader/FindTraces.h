// Works out which files the user means.
#pragma once

#include <string>
#include <vector>

namespace weft::reader {

struct TracePath {
  std::string path;
  bool named; // rather than found in a directory
};

// Takes the paths that Trace does, and gives each file once. Throws Error if there is none.
std::vector<TracePath> findTraces(const std::vector<std::string> &paths);

} // namespace weft::reader
