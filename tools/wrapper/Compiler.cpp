#include "tools/wrapper/Compiler.h"

#include "tools/cli/Command.h"
#include "tools/cli/Text.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

namespace weft::wrapper {
namespace {

namespace fs = std::filesystem;

constexpr int SupportedVersions[] = {WEFT_LLVM_VERSIONS};

// A link named clang may lead back here.
bool isCompiler(const fs::path &path) {
  return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path) &&
         !fs::equivalent(path, "/proc/self/exe");
}

std::optional<fs::path> findProgram(const std::string &name) {
  if (name.find('/') != std::string::npos)
    return isCompiler(name) ? std::optional(name) : std::nullopt;
  const char *path = std::getenv("PATH");
  std::istringstream folders(path ? path : "/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (fs::path candidate = fs::path(folder.empty() ? "." : folder) / name; isCompiler(candidate))
      return candidate;
  return std::nullopt;
}

int numberAfter(std::string_view prefix, const std::string &text) {
  const std::size_t found = text.find(prefix);
  return found == std::string::npos
             ? 0
             : static_cast<int>(std::strtol(&text[found + prefix.size()], nullptr, 10));
}

// The start of what a command prints.
std::string outputOf(const std::vector<std::string> &words) {
  std::string command = "2>/dev/null exec";
  for (const std::string &word : words)
    command += " " + cli::shellWord(word);
  std::string output(4096, '\0');
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  if (std::FILE *pipe = popen(command.c_str(), "r")) {
    output.resize(std::fread(output.data(), 1, output.size(), pipe));
    pclose(pipe);
  }
  return output;
}

// Zero if it is not Clang. Asking costs as much as a small compilation, so names come first.
int versionOf(const fs::path &compiler) {
  for (const fs::path &path : {fs::canonical(compiler), compiler})
    for (const char *prefix : {"clang-", "clang++-"})
      if (const int version = numberAfter(prefix, path.filename()))
        return version;
  return numberAfter("clang version ", outputOf({compiler, "--version"}));
}

bool isSupported(int version) { return std::ranges::count(SupportedVersions, version) != 0; }

std::string supportedNames() {
  return fmt::format("clang-{}", fmt::join(SupportedVersions, " or clang-"));
}

fs::path namedCompiler(const std::string &name) {
  const std::optional<fs::path> path = findProgram(name);
  const int version = path ? versionOf(*path) : 0;
  if (path && isSupported(version))
    return *path;
  const std::string fault = !path      ? "was not found"
                            : !version ? "is not Clang"
                                       : fmt::format("is Clang {}, which has no plugin", version);
  throw cli::Failure(
      fmt::format("WEFT_CLANG={} {}; install and name {}", name, fault, supportedNames()));
}

} // namespace

fs::path chooseCompiler() {
  if (const char *name = std::getenv("WEFT_CLANG"); name && *name)
    return namedCompiler(name);
  for (const int version : SupportedVersions) {
    if (const auto path = findProgram(fmt::format("clang-{}", version)))
      return *path;
    if (const auto path = findProgram("clang"); path && versionOf(*path) == version)
      return *path;
  }
  throw cli::Failure(fmt::format("no supported Clang is on PATH; install {}, or name one in "
                                 "WEFT_CLANG",
                                 supportedNames()));
}

bool usesGnuLd(const std::string &compiler, const std::vector<std::string> &flags) {
  // The usual ways to choose another spare a second start of the compiler.
  if (flags.size() == 1 && (flags[0] == "-fuse-ld=lld" || flags[0] == "-fuse-ld=mold"))
    return false;
  std::vector<std::string> command = {compiler, "-Wl,--version", "-o", "/dev/null"};
  command.insert(command.end(), flags.begin(), flags.end());
  return outputOf(command).starts_with("GNU ld ");
}

} // namespace weft::wrapper
