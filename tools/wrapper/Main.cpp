// weft-cc and weft-c++: Clang with the plugin loaded, the headers found and the runtime linked.
#include "tools/cli/Command.h"
#include "tools/cli/Text.h"
#include "tools/wrapper/Arguments.h"
#include "tools/wrapper/Compiler.h"
#include "tools/wrapper/Help.h"
#include "tools/wrapper/Linking.h"
#include "tools/wrapper/Options.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <unistd.h>

namespace weft::wrapper {
namespace {

namespace fs = std::filesystem;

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

Words dependencyFlags(const std::vector<fs::path> &files) {
  Words flags;
  for (const fs::path &file : files)
    append(flags, {"-Xclang", "-fdepfile-entry=" + file.native()});
  return flags;
}

// Makes build tools and compiler caches notice the inputs that only Weft knows of.
Words freshnessFlags(const fs::path &prefix, const Mode &mode, const Options &options,
                     const fs::path &compiler) {
  std::vector<fs::path> inputs = pluginFiles(prefix);
  std::vector<fs::path> programs = inputs;
  if (!compiler.empty())
    programs.push_back(compiler);
  const std::string hash = options.digest(programs);
  Words flags = {"-fplugin-arg-weft-hash=" + hash};

  // ccache sets this for the compilers that it runs.
  if (std::getenv("CCACHE_DISABLE")) {
    inputs.push_back(prefix / "lib/weft/uncached.h");
    if (mode.onlyPreprocesses)
      append(flags,
             {fmt::format("-D__WEFT_DIGEST__=\"weft-{}\"", hash), "-include", inputs.back()});
  }
  if (mode.writesDependencies)
    append(flags, dependencyFlags(inputs));
  // The plugin lists these too, but not where the preprocessor runs alone, as under -save-temps.
  if (mode.writesDependencies || mode.onlyListsDependencies)
    append(flags, dependencyFlags(options.rulesFiles()));
  return flags;
}

// The prefix may hold other packages' headers, which must not hide those the program would get.
// Bazel lets a dependency file name only what lies in the compiler's own include folders, and the
// plugin is a dependency, so its folder is one too.
Words includeFlags(const fs::path &prefix) {
  return {"-idirafter", prefix / "include", "-idirafter", prefix / "lib/weft"};
}

Words pluginFlags(const fs::path &prefix, const Arguments &arguments) {
  const std::string plugin = prefix / "lib/weft/weft.so";
  Words flags = {"-fplugin=" + plugin, "-fpass-plugin=" + plugin};
  for (const std::string &option : arguments.options)
    flags.push_back("-fplugin-arg-weft-" + option);
  return flags;
}

std::string driverMode(std::string_view name) {
  return name.find("++") != std::string_view::npos ? "--driver-mode=g++" : "--driver-mode=gcc";
}

Words clangCommand(std::string_view name, std::span<char *> words) {
  const fs::path compiler = chooseCompiler();
  Words command = {compiler};
  // The driver's own jobs already have every flag.
  if (!words.empty() && std::string_view(words[0]).starts_with("-cc1")) {
    command.insert(command.end(), words.begin(), words.end());
    return command;
  }
  const fs::path prefix = installationPrefix();
  const Arguments arguments = readArguments(words);
  const Options options(arguments.options);
  const Mode &mode = arguments.mode;
  const LinkFlags link = mode.links && !mode.isIncomplete
                             ? linkFlags(prefix, compiler, mode, !options.weavingIsOff())
                             : LinkFlags();
  command.push_back(driverMode(name));
  append(command, link.first);
  append(command, arguments.forClang);
  // Clang must be left to complain of a last option that lacks its value.
  if (mode.isIncomplete)
    return command;
  command.emplace_back("--start-no-unused-arguments");
  append(command, includeFlags(prefix));
  append(command, pluginFlags(prefix, arguments));
  append(command, freshnessFlags(prefix, mode, options, compiler));
  command.emplace_back("--end-no-unused-arguments");
  append(command, link.last);
  options.putInEnvironment();
  return command;
}

// weft_weave() puts `weft-cc --weft-launch` before a command that has the plugin or the runtime.
Words launchedCommand(std::span<char *> words) {
  Words command(words.begin(), words.end());
  const fs::path prefix = installationPrefix();
  const Arguments arguments = readArguments(words);
  const Options options(arguments.options);
  if (arguments.mode.links) {
    const LinkFlags link = linkFlags(prefix, command[0], arguments.mode, !options.weavingIsOff());
    // CMake has named the folder of this machine's runtime, whatever the target.
    const std::string native = prefix / "lib/weft", wanted = link.runtimeFolder;
    if (!wanted.empty()) {
      std::ranges::replace(command, native, wanted);
      std::ranges::replace(command, "-L" + native, "-L" + wanted);
    }
    append(command, link.last);
  } else {
    append(command, freshnessFlags(prefix, arguments.mode, options, {}));
  }
  options.putInEnvironment();
  return command;
}

// The scanner takes a compiler's command line after "--", and reads it as Clang's without running it.
Words scannerCommand(std::span<char *> words) {
  const fs::path compiler = chooseCompiler();
  const auto dashes = std::ranges::find(words, std::string_view("--"));
  Words command = {findTool(compiler, "clang-scan-deps")};
  command.insert(command.end(), words.begin(), dashes);
  if (words.end() - dashes < 2)
    return command;
  append(command, {"--", compiler, driverMode(fs::path(dashes[1]).filename().native())});
  append(command, readArguments({dashes + 2, words.end()}).forClang);
  append(command, includeFlags(installationPrefix()));
  return command;
}

Words commandFor(std::string_view name, std::span<char *> words) {
  if (name == "weft-clang-scan-deps")
    return scannerCommand(words);
  if (name.starts_with("weft-llvm-")) {
    Words command = {findTool(chooseCompiler(), std::string(name.substr(std::strlen("weft-"))))};
    command.insert(command.end(), words.begin(), words.end());
    return command;
  }
  if (words.size() > 1 && std::string_view(words[0]) == "--weft-launch")
    return launchedCommand(words.subspan(1));
  return clangCommand(name, words);
}

[[noreturn]] void execute(Words command) {
  std::vector<char *> pointers(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index)
    pointers[index] = command[index].data();
  execvp(pointers[0], pointers.data());
  const char *remedy = errno == E2BIG ? "; put long lists of terms in a rules file, as @FILE" : "";
  throw cli::Failure(fmt::format("cannot run {}: {}{}", command[0], std::strerror(errno), remedy));
}

} // namespace
} // namespace weft::wrapper

int main(int count, char **words) {
  const std::string name = std::filesystem::path(words[0]).filename();
  if (const std::string_view first = count > 1 ? words[1] : "";
      first == "--weft-help" || first == "--weft-man") {
    fmt::print("{}", first == "--weft-help" ? weft::wrapper::helpText() : weft::wrapper::manPage());
    return 0;
  }
  try {
    weft::wrapper::execute(weft::wrapper::commandFor(name, {words + 1, words + count}));
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), weft::cli::terminalText(error.what()).c_str());
    return 2;
  }
}
