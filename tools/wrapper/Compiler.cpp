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

int askVersion(const fs::path &compiler) {
  const std::string command = cli::shellWord(compiler.native()) + " --version 2>/dev/null";
  char output[4096] = {};
  // NOLINTNEXTLINE(bugprone-command-processor): the one word that users choose is quoted.
  if (std::FILE *pipe = popen(command.c_str(), "r")) {
    output[std::fread(output, 1, sizeof output - 1, pipe)] = '\0';
    pclose(pipe);
  }
  return numberAfter("clang version ", output);
}

// Zero if it is not Clang. Asking costs as much as a small compilation, so names come first.
int versionOf(const fs::path &compiler) {
  for (const fs::path &path : {fs::canonical(compiler), compiler})
    for (const char *prefix : {"clang-", "clang++-"})
      if (const int version = numberAfter(prefix, path.filename()))
        return version;
  return askVersion(compiler);
}

bool isSupported(int version) { return std::ranges::count(SupportedVersions, version) != 0; }

std::string supportedNames() {
  return fmt::format("clang-{}", fmt::join(SupportedVersions, " or clang-"));
}

Compiler namedCompiler(const std::string &name) {
  const std::optional<fs::path> path = findProgram(name);
  const int version = path ? versionOf(*path) : 0;
  if (path && isSupported(version))
    return {*path, version};
  const std::string fault = !path      ? "was not found"
                            : !version ? "is not Clang"
                                       : fmt::format("is Clang {}, which has no plugin", version);
  throw cli::Failure(
      fmt::format("WEFT_CLANG={} {}; install and name {}", name, fault, supportedNames()));
}

} // namespace

Compiler chooseCompiler() {
  if (const char *name = std::getenv("WEFT_CLANG"); name && *name)
    return namedCompiler(name);
  std::optional<Compiler> plain;
  for (const int version : SupportedVersions) {
    if (const auto path = findProgram(fmt::format("clang-{}", version)))
      return {*path, version};
    if (!plain) {
      const auto path = findProgram("clang");
      plain = path ? Compiler{*path, versionOf(*path)} : Compiler{};
    }
    if (plain->version == version)
      return *plain;
  }
  throw cli::Failure(fmt::format("no supported Clang is on PATH; install {}, or name one in "
                                 "WEFT_CLANG",
                                 supportedNames()));
}

} // namespace weft::wrapper
