#include "tools/reader/FindTraces.h"

#include "tools/reader/Recording.h"

#include <filesystem>

#include <fmt/core.h>

namespace weft::reader {
namespace {

namespace fs = std::filesystem;

std::vector<TracePath> tracesIn(const std::string &directory) {
  std::vector<TracePath> found;
  std::error_code error;
  for (const fs::directory_entry &entry : fs::directory_iterator(directory, error))
    if (entry.path().extension() == ".weft")
      found.push_back({directory == "." ? entry.path().filename() : entry.path(), false});
  const std::string name = directory == "." ? "the current directory" : directory;
  if (error)
    throw Error(fmt::format("cannot list {}: {}; give the files by name", name, error.message()));
  if (found.empty())
    throw Error(fmt::format("no .weft files in {}; record one with WEFT=trace or 'weft run', or "
                            "give the path of one",
                            name));
  std::ranges::sort(found, {}, &TracePath::path);
  return found;
}

std::vector<TracePath> newestRun(const std::vector<TracePath> &candidates) {
  struct Run {
    std::uint64_t startUnixNs = UINT64_MAX;
    std::vector<TracePath> files;
  };
  std::map<std::uint64_t, Run> runs;
  std::vector<TracePath> unreadable;
  for (const TracePath &candidate : candidates) {
    try {
      const Process process = peekProcess(candidate.path);
      Run &run = runs[process.run];
      run.startUnixNs = std::min(run.startUnixNs, process.startUnixNs);
      run.files.push_back(candidate);
    } catch (const Error &) {
      // It could be part of the newest run, so opening it must say what is wrong.
      unreadable.push_back(candidate);
    }
  }
  const auto newest =
      std::ranges::max_element(runs, {}, [](const auto &run) { return run.second.startUnixNs; });
  if (newest != runs.end())
    std::ranges::copy(newest->second.files, std::back_inserter(unreadable));
  return unreadable;
}

} // namespace

std::vector<TracePath> findTraces(const std::vector<std::string> &paths) {
  if (paths.empty())
    return newestRun(tracesIn("."));
  std::vector<TracePath> found;
  std::set<fs::path> seen;
  for (const std::string &path : paths) {
    std::error_code ignored;
    for (const TracePath &file :
         fs::is_directory(path, ignored) ? tracesIn(path) : std::vector<TracePath>{{path, true}})
      if (const fs::path real = fs::canonical(file.path, ignored);
          real.empty() || seen.insert(real).second)
        found.push_back(file);
  }
  return found;
}

} // namespace weft::reader
