// Works out which files the user means.
#pragma once

#include <string>
#include <vector>

namespace weft::reader {

struct TraceFiles {
  struct File {
    std::string path;
    bool named; // rather than found in a directory
  };

  std::vector<File> chosen; // each once
  // Snapshots in a directory whose calls a chosen file may hold too.
  std::vector<std::string> leftOut;
};

// Takes the paths that Trace does. Throws Error if they give no file.
TraceFiles findTraces(const std::vector<std::string> &paths);

} // namespace weft::reader
