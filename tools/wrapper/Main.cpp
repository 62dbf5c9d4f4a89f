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

Words compileFlags(const fs::path &prefix, const Arguments &arguments) {
  const std::string plugin = prefix / "lib/weft/weft.so";
  // The prefix may hold other packages' headers, which must not hide those the program would get.
  Words flags = {"-fplugin=" + plugin, "-fpass-plugin=" + plugin, "-idirafter", prefix / "include"};
  for (const std::string &option : arguments.options)
    flags.push_back("-fplugin-arg-weft-" + option);
  return flags;
}

// The prefix's lib/ may hold other packages' libraries, which must not hide those the program would
// get. So searches name lib/weft, which has links to Weft's alone.
Words runtimeFlags(const fs::path &prefix, const Mode &mode, const Options &options) {
  Words flags = {"-L" + (prefix / "lib/weft").native(), "-Wl,--push-state,--as-needed"};
  // Woven code starts the runtime. A program that has none must still obey WEFT, or say why not.
  if (mode.isOrdinaryProgram && !options.weavingIsOff())
    append(flags, {"-Wl,--whole-archive", "-lweft_start", "-Wl,--no-whole-archive"});
  if (!mode.isStatic)
    flags.emplace_back("-Wl,-Bdynamic");
  append(flags, {"-lweft", "-Wl,--pop-state"});
  // Plugins then use the program's runtime, and not a second one.
  if (mode.namesStaticRuntime && mode.isOrdinaryProgram && !mode.isStatic)
    flags.emplace_back("-Wl,--export-dynamic-symbol=weft_*,--export-dynamic-symbol=__weft_*");
  // LLVM's module splitting drops the constructor that announces the sites, and crashes on gates.
  if (mode.partitionsModule && !options.weavingIsOff())
    flags.emplace_back("-Wl,-plugin-opt=lto-partitions=1");
  return flags;
}

// It goes first. After a path that CMake removes as it installs, it would leave an empty entry,
// which means the current folder.
Words searchPathFlags(const fs::path &prefix, const Mode &mode) {
  // The loader searches /usr/lib anyway.
  if (mode.isStatic || prefix == "/usr")
    return {};
  return {"-Xlinker", "-rpath", "-Xlinker", prefix / "lib/weft"};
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
  const Options options(arguments.options);
  const Mode &mode = arguments.mode;
  command.emplace_back(isCxx ? "--driver-mode=g++" : "--driver-mode=gcc");
  if (mode.links)
    append(command, searchPathFlags(prefix, mode));
  append(command, arguments.forClang);
  // Clang must be left to complain of a last option that lacks its value.
  if (mode.isIncomplete)
    return command;
  command.emplace_back("--start-no-unused-arguments");
  append(command, compileFlags(prefix, arguments));
  append(command, freshnessFlags(prefix, mode, options, compiler));
  command.emplace_back("--end-no-unused-arguments");
  if (mode.links) {
    append(command, runtimeFlags(prefix, mode, options));
    append(command, deadSiteFlags(prefix, mode, compiler));
  }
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
    append(command, runtimeFlags(prefix, arguments.mode, options));
    append(command, deadSiteFlags(prefix, arguments.mode, command[0]));
  } else {
    append(command, freshnessFlags(prefix, arguments.mode, options, {}));
  }
  options.putInEnvironment();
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
  const char *remedy = errno == E2BIG ? "; put long lists of terms in a rules file, as @FILE" : "";
  throw cli::Failure(fmt::format("cannot run {}: {}{}", command[0], std::strerror(errno), remedy));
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
