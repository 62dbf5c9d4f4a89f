#include "tools/wrapper/Compiler.h"

#include "tools/cli/Command.h"
#include "tools/cli/Text.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

namespace weft::wrapper {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr int SupportedVersions[] = {WEFT_LLVM_VERSIONS};

// A link named clang may lead back here.
bool isProgram(const fs::path &path) {
  return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path) &&
         !fs::equivalent(path, "/proc/self/exe");
}

// Every program of that name, in the given folders and then on PATH.
Paths findPrograms(const std::string &name, Paths folders = {}) {
  if (name.find('/') != std::string::npos)
    return isProgram(name) ? Paths{name} : Paths{};
  const char *path = std::getenv("PATH");
  std::istringstream entries(path ? path : "/usr/bin");
  for (std::string folder; std::getline(entries, folder, ':');)
    folders.emplace_back(folder.empty() ? "." : folder);
  Paths found;
  for (const fs::path &folder : folders)
    if (isProgram(folder / name))
      found.push_back(folder / name);
  return found;
}

// Empty if the folder cannot be read.
Paths filesIn(const fs::path &folder) {
  std::error_code ignored;
  Paths files(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(files);
  return files;
}

// Where the compiler keeps its tools and configuration files.
fs::path homeOf(const fs::path &compiler) { return fs::weakly_canonical(compiler).parent_path(); }

int numberAfter(std::string_view prefix, const std::string &text) {
  const std::size_t found = text.find(prefix);
  return found == std::string::npos
             ? 0
             : static_cast<int>(std::strtol(&text[found + prefix.size()], nullptr, 10));
}

// The start of what `program --version` prints.
std::string versionText(const fs::path &program) {
  const std::string command = "2>/dev/null exec " + cli::shellWord(program.native()) + " --version";
  std::string output(4096, '\0');
  // NOLINTNEXTLINE(bugprone-command-processor): the path is quoted.
  if (std::FILE *pipe = popen(command.c_str(), "r")) {
    output.resize(std::fread(output.data(), 1, output.size(), pipe));
    pclose(pipe);
  }
  return output;
}

// Zero if it is not Clang. Only a script or a cache with no number in its name has to be asked.
int versionOf(const fs::path &compiler) {
  const fs::path real = fs::canonical(compiler);
  for (const fs::path &path : {real, compiler})
    for (const char *prefix : {"clang-", "clang++-"})
      if (const int version = numberAfter(prefix, path.filename()))
        return version;
  // Debian's is /usr/lib/llvm-N/bin/clang.
  if (real.filename() == "clang")
    if (const int version = numberAfter("llvm-", real.parent_path().parent_path().filename()))
      return version;
  return numberAfter("clang version ", versionText(compiler));
}

bool isSupported(int version) { return std::ranges::count(SupportedVersions, version) != 0; }

std::string supportedNames() {
  return fmt::format("clang-{}", fmt::join(SupportedVersions, " or clang-"));
}

fs::path namedCompiler(const std::string &name) {
  const Paths found = findPrograms(name);
  const int version = found.empty() ? 0 : versionOf(found.front());
  if (isSupported(version))
    return found.front();
  const std::string fault = found.empty() ? "was not found"
                            : !version ? "is not Clang"
                                       : fmt::format("is Clang {}, which has no plugin", version);
  throw cli::Failure(
      fmt::format("WEFT_CLANG={} {}; install and name {}", name, fault, supportedNames()));
}

// Clang reads NAME.cfg for its driver mode and for its target, whose default only it knows.
Paths configurationFiles(const fs::path &compiler, const Mode &mode) {
  const auto applies = [&](const std::string &name) {
    if (!name.ends_with(".cfg"))
      return false;
    if (name == "clang.cfg" || name == "clang++.cfg")
      return true;
    if (!mode.triple.empty())
      return name.starts_with(mode.triple);
    return name.starts_with(mode.platform.cpu + '-') &&
           name.find('-' + mode.platform.library) != std::string::npos;
  };
  Paths files;
  const fs::path system = "/etc/clang";
  for (const fs::path &folder :
       {homeOf(compiler), system, system / homeOf(compiler).parent_path().filename()})
    for (const fs::path &file : filesIn(folder))
      if (applies(file.filename()))
        files.push_back(file);
  return files;
}

} // namespace

fs::path chooseCompiler() {
  if (const char *name = std::getenv("WEFT_CLANG"); name && *name)
    return namedCompiler(name);
  std::optional<std::vector<std::pair<int, fs::path>>> unnumbered;
  for (const int version : SupportedVersions) {
    if (const Paths found = findPrograms(fmt::format("clang-{}", version)); !found.empty())
      return found.front();
    if (!unnumbered) {
      unnumbered.emplace();
      for (const fs::path &path : findPrograms("clang"))
        unnumbered->emplace_back(versionOf(path), path);
    }
    for (const auto &[found, path] : *unnumbered)
      if (found == version)
        return path;
  }
  throw cli::Failure(fmt::format("no supported Clang is on PATH; install {}, or name one in "
                                 "WEFT_CLANG",
                                 supportedNames()));
}

fs::path findTool(const fs::path &compiler, const std::string &name) {
  const std::string numbered = fmt::format("{}-{}", name, versionOf(compiler));
  for (const std::string &candidate : {numbered, name})
    for (const fs::path &path : findPrograms(candidate, {homeOf(compiler)}))
      if (candidate == numbered || path.parent_path() == homeOf(compiler) ||
          numberAfter("LLVM version ", versionText(path)) == versionOf(compiler))
        return path;
  throw cli::Failure(
      fmt::format("{} is neither beside {} nor on PATH; install it", numbered, compiler.native()));
}

Mode withConfiguration(const fs::path &compiler, Mode mode) {
  const Paths files = configurationFiles(compiler, mode);
  if (files.empty())
    return mode;
  const Mode configured = readConfiguration(files);
  if (mode.linker.empty())
    mode.linker = configured.linker;
  if (mode.sysroot.empty())
    mode.sysroot = configured.sysroot;
  return mode;
}

bool linksWithGnuLd(const fs::path &compiler, const Mode &mode) {
  if (mode.linker == "ld.lld" || mode.linker == "ld.mold" || mode.linker == "ld.gold")
    return false;
  const std::string name = mode.linker.empty() ? "ld" : mode.linker;
  const auto isGnu = [](const fs::path &linker) {
    return versionText(linker).starts_with("GNU ld ");
  };
  // -B names a folder, or the start of a file's name.
  for (const std::string &start : mode.programFolders)
    if (const fs::path linker =
            fs::is_directory(start) ? fs::path(start) / name : fs::path(start + name);
        isProgram(linker))
      return isGnu(linker);
  // Which of these Clang takes depends on its version and on how it was built.
  std::set<fs::path> linkers;
  for (const std::string &each :
       {mode.triple + '-' + name, name, mode.platform.cpu + "-conda-linux-gnu-" + name})
    for (const fs::path &folder : {homeOf(compiler), compiler.parent_path()})
      if (const Paths found = findPrograms(each, {folder}); !found.empty())
        linkers.insert(fs::canonical(found.front()));
  return !linkers.empty() && std::ranges::all_of(linkers, isGnu);
}

} // namespace weft::wrapper
