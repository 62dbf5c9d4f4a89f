#include "tools/reader/Liveness.h"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <sys/stat.h>

#include <fmt/core.h>

namespace weft::reader {
namespace {

// A recorder has its file mapped. A later process with its pid, or its successor after exec, has not.
bool hasMapped(std::uint32_t pid, const std::string &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    return false;
  std::error_code ignored;
  const std::string inode = fmt::format(" {} ", status.st_ino),
                    name = std::filesystem::canonical(path, ignored).filename();
  std::ifstream maps(fmt::format("/proc/{}/maps", pid));
  for (std::string line; std::getline(maps, line);)
    if (line.ends_with(name) && line.find(inode) != std::string::npos)
      return true;
  return false;
}

} // namespace

std::optional<std::uint64_t> ageIfRunning(const Recording &recording) {
  const Process &process = recording.process;
  if (process.finished || !recording.hasStart || !hasMapped(process.pid, process.path))
    return {};
  const std::uint64_t nowNs =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  return nowNs - std::min(nowNs, recording.start.monotonicNs);
}

} // namespace weft::reader
