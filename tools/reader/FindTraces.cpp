#include "tools/reader/FindTraces.h"

#include "tools/reader/Recording.h"

#include <filesystem>

#include <fmt/core.h>

namespace weft::reader {
namespace {

namespace fs = std::filesystem;

struct Candidate {
  TraceFiles::File file;
  // Nothing for a file that is unreadable. That is kept, so that opening it says what is wrong.
  std::optional<Process> process;
};

Candidate peek(const std::string &path, bool named) {
  try {
    return {{path, named}, peekProcess(path)};
  } catch (const OutOfDescriptors &) {
    throw;
  } catch (const Error &) {
    return {{path, named}, {}};
  }
}

std::vector<Candidate> tracesIn(const std::string &directory) {
  std::vector<Candidate> found;
  std::error_code error;
  for (const fs::directory_entry &entry : fs::directory_iterator(directory, error))
    if (entry.path().extension() == ".weft")
      found.push_back(peek(directory == "." ? entry.path().filename() : entry.path(), false));
  const std::string name = directory == "." ? "the current directory" : directory;
  if (error)
    throw Error(fmt::format("cannot list {}: {}; give the files by name", name, error.message()));
  if (found.empty())
    throw Error(fmt::format("no .weft files in {}; record one with WEFT=trace or 'weft run', or "
                            "give the path of one",
                            name));
  std::ranges::sort(found, {}, [](const Candidate &each) { return std::tie(each.file.path); });
  return found;
}

std::vector<Candidate> newestRun(std::vector<Candidate> candidates) {
  std::map<std::uint64_t, std::uint64_t> startOfRun;
  for (const auto &[file, process] : candidates)
    if (process) {
      std::uint64_t &start = startOfRun.try_emplace(process->run, UINT64_MAX).first->second;
      start = std::min(start, process->startUnixNs);
    }
  const auto newest =
      std::ranges::max_element(startOfRun, {}, [](const auto &run) { return run.second; });
  std::erase_if(candidates, [&](const Candidate &each) {
    return each.process && each.process->run != newest->first;
  });
  return candidates;
}

std::vector<Candidate> tracesAt(const std::vector<std::string> &paths) {
  std::vector<Candidate> found;
  std::map<fs::path, std::size_t> indexes;
  for (const std::string &path : paths) {
    std::error_code ignored;
    for (Candidate &each :
         fs::is_directory(path, ignored) ? tracesIn(path) : std::vector{peek(path, true)}) {
      const fs::path real = fs::canonical(each.file.path, ignored);
      const auto [entry, isNew] =
          indexes.try_emplace(real.empty() ? fs::path(each.file.path) : real, found.size());
      if (isNew)
        found.push_back(std::move(each));
      else
        found[entry->second].file.named |= each.file.named;
    }
  }
  return found;
}

// Of one process's files, its own trace stands for the rest, or else its last snapshot does.
TraceFiles withoutOverlaps(const std::vector<Candidate> &candidates) {
  const auto identity = [](const Process &process) {
    return std::tuple(process.run, process.pid, process.startUnixNs);
  };
  const auto rank = [](const Process &process) {
    return process.snapshot == 0 ? UINT32_MAX : process.snapshot;
  };
  std::map<decltype(identity(Process())), std::uint32_t> bestRank;
  for (const auto &[file, process] : candidates)
    if (process)
      bestRank[identity(*process)] = std::max(bestRank[identity(*process)], rank(*process));
  TraceFiles files;
  for (const auto &[file, process] : candidates)
    if (process && !file.named && rank(*process) < bestRank[identity(*process)])
      files.leftOut.push_back(file.path);
    else
      files.chosen.push_back(file);
  return files;
}

} // namespace

TraceFiles findTraces(const std::vector<std::string> &paths) {
  return withoutOverlaps(paths.empty() ? newestRun(tracesIn(".")) : tracesAt(paths));
}

} // namespace weft::reader
