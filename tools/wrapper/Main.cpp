// weft-cc and weft-c++: Clang with the plugin loaded, the headers found and the runtime linked.
#include "tools/cli/Command.h"
#include "tools/cli/Text.h"
#include "tools/wrapper/Arguments.h"
#include "tools/wrapper/Compiler.h"
#include "tools/wrapper/Options.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <unistd.h>

namespace weft::wrapper {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

void append(Words &words, const Words &more) {
  words.insert(words.end(), more.begin(), more.end());
}

fs::path installationPrefix() {
  return fs::canonical("/proc/self/exe").parent_path().parent_path();
}

std::vector<fs::path> pluginFiles(const fs::path &prefix) {
  const fs::path loader = prefix / "lib/weft/weft.so";
  if (!exists(loader))
    throw cli::Failure(loader.native() + " is missing; build or install the whole of Weft again");
  std::vector<fs::path> files;
  for (const fs::path &file : fs::directory_iterator(loader.parent_path()))
    if (file.extension() == ".so" && file.filename().native().starts_with("weft"))
      files.push_back(file);
  std::ranges::sort(files);
  return files;
}

// Makes build tools and compiler caches notice the inputs that only Weft knows of. The plugin
// lists the rules files in the dependency file itself.
Words freshnessFlags(const fs::path &prefix, const Arguments &arguments, const fs::path &compiler) {
  std::vector<fs::path> inputs = pluginFiles(prefix);
  std::vector<fs::path> programs = inputs;
  if (!compiler.empty())
    programs.push_back(compiler);
  const std::string hash = digest(readOptions(arguments.options), programs);
  Words flags = {"-fplugin-arg-weft-hash=" + hash};

  // ccache sets this for the compilers that it runs.
  if (std::getenv("CCACHE_DISABLE")) {
    inputs.push_back(prefix / "lib/weft/uncached.h");
    if (arguments.mode.onlyPreprocesses)
      append(flags,
             {fmt::format("-D__WEFT_DIGEST__=\"weft-{}\"", hash), "-include", inputs.back()});
  }
  if (arguments.mode.writesDependencies)
    for (const fs::path &input : inputs)
      append(flags, {"-Xclang", "-fdepfile-entry=" + input.native()});
  return flags;
}

Words compileFlags(const fs::path &prefix, const Arguments &arguments) {
  const std::string plugin = prefix / "lib/weft/weft.so";
  // The prefix may hold other packages' headers, which must not hide those the program would get.
  Words flags = {"-fplugin=" + plugin, "-fpass-plugin=" + plugin, "-idirafter", prefix / "include"};
  for (const std::string &option : arguments.options)
    flags.push_back("-fplugin-arg-weft-" + option);
  return flags;
}

Words linkFlags(const fs::path &prefix, const Mode &mode) {
  const std::string folder = prefix / "lib";
  if (mode.isStatic)
    return {"-L" + folder, "-lweft"};
  return {"-L" + folder, "-Wl,--push-state,--as-needed,-Bdynamic", "-lweft", "-Wl,--pop-state"};
}

// The runtime's folder goes last, so that the program's own libraries win. But after a path that
// CMake removes it would leave an empty entry, which means the current folder.
void addSearchPath(Words &command, const fs::path &prefix, const Mode &mode) {
  // The loader searches /usr/lib anyway, and naming it would put it before other folders.
  if (mode.isStatic || prefix == "/usr")
    return;
  const bool first = mode.hasPaddedSearchPath;
  command.insert(first ? command.begin() + 1 : command.end(),
                 {"-Xlinker", "-rpath", "-Xlinker", prefix / (first ? "lib/weft" : "lib")});
}

// A program's own linker script may lack the place where ours inserts the sites.
Words deadSiteFlags(const fs::path &prefix, const Mode &mode, const std::string &compiler) {
  if (!mode.collectsSections || mode.hasLinkerScript || !usesGnuLd(compiler, mode.linkerChoice))
    return {};
  return {"-T", prefix / "lib/weft/sites.ld"};
}

Words clangCommand(bool isCxx, std::span<char *> words) {
  const fs::path compiler = chooseCompiler();
  Words command = {compiler};
  // The driver's own jobs already have every flag.
  if (!words.empty() && std::string_view(words[0]).starts_with("-cc1")) {
    command.insert(command.end(), words.begin(), words.end());
    return command;
  }
  const fs::path prefix = installationPrefix();
  const Arguments arguments = readArguments(words);
  command.emplace_back(isCxx ? "--driver-mode=g++" : "--driver-mode=gcc");
  append(command, arguments.forClang);
  // Clang must be left to complain of a last option that lacks its value.
  if (arguments.mode.isIncomplete)
    return command;
  command.emplace_back("--start-no-unused-arguments");
  append(command, compileFlags(prefix, arguments));
  append(command, freshnessFlags(prefix, arguments, compiler));
  command.emplace_back("--end-no-unused-arguments");
  if (arguments.mode.links) {
    append(command, linkFlags(prefix, arguments.mode));
    append(command, deadSiteFlags(prefix, arguments.mode, compiler));
    addSearchPath(command, prefix, arguments.mode);
  }
  exportOptions(readOptions(arguments.options));
  return command;
}

// weft_weave() puts `weft-cc --weft-launch` before a command that has the plugin or the runtime.
Words launchedCommand(std::span<char *> words) {
  Words command(words.begin(), words.end());
  const fs::path prefix = installationPrefix();
  const Arguments arguments = readArguments(words);
  append(command, arguments.mode.links ? deadSiteFlags(prefix, arguments.mode, command[0])
                                       : freshnessFlags(prefix, arguments, {}));
  return command;
}

Words commandFor(std::string_view name, std::span<char *> words) {
  if (words.size() > 1 && std::string_view(words[0]) == "--weft-launch")
    return launchedCommand(words.subspan(1));
  return clangCommand(name.find("++") != std::string_view::npos, words);
}

[[noreturn]] void execute(Words command) {
  std::vector<char *> pointers(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index)
    pointers[index] = command[index].data();
  execvp(pointers[0], pointers.data());
  throw cli::Failure(fmt::format("cannot run {}: {}", command[0], std::strerror(errno)));
}

} // namespace
} // namespace weft::wrapper

int main(int count, char **words) {
  const std::string name = std::filesystem::path(words[0]).filename();
  try {
    weft::wrapper::execute(weft::wrapper::commandFor(name, {words + 1, words + count}));
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), weft::cli::terminalText(error.what()).c_str());
    return 2;
  }
}
