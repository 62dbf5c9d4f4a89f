// weft-cc and weft-c++: Clang with the plugin loaded, the headers found and the runtime linked.
#include "tools/cli/Command.h"
#include "tools/cli/Text.h"
#include "tools/wrapper/Arguments.h"
#include "tools/wrapper/Compiler.h"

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

Words compileFlags(const fs::path &prefix, const Arguments &arguments) {
  const std::string plugin = prefix / "lib/weft/weft.so";
  // The prefix may hold other packages' headers, which must not hide those the program would get.
  Words flags = {"-fplugin=" + plugin, "-fpass-plugin=" + plugin, "-idirafter", prefix / "include"};
  for (const std::string &option : arguments.options)
    flags.push_back("-fplugin-arg-weft-" + option);
  return flags;
}

Words linkFlags(const fs::path &prefix, const Arguments &arguments) {
  const std::string folder = prefix / "lib";
  if (arguments.linksStatically)
    return {"-L" + folder, "-lweft", "-lzstd"};
  Words flags = {"-L" + folder, "-Wl,--push-state,--as-needed,-Bdynamic", "-lweft",
                 "-Wl,--pop-state"};
  // The loader searches /usr/lib anyway, and naming it would put it before other folders.
  if (prefix != "/usr")
    append(flags, {"-Xlinker", "-rpath", "-Xlinker", folder});
  return flags;
}

Words clangCommand(bool isCxx, std::span<char *> words) {
  const Compiler compiler = chooseCompiler();
  Words command = {compiler.path};
  // The driver's own jobs already have every flag.
  if (!words.empty() && std::string_view(words[0]).starts_with("-cc1")) {
    command.insert(command.end(), words.begin(), words.end());
    return command;
  }
  const fs::path prefix = fs::canonical("/proc/self/exe").parent_path().parent_path();
  const Arguments arguments = readArguments(words);
  append(command,
         {isCxx ? "--driver-mode=g++" : "--driver-mode=gcc", "--start-no-unused-arguments"});
  append(command, compileFlags(prefix, arguments));
  append(command, {"--end-no-unused-arguments"});
  append(command, arguments.forClang);
  if (arguments.links)
    append(command, linkFlags(prefix, arguments));
  return command;
}

[[noreturn]] void execute(Words command) {
  std::vector<char *> pointers(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index)
    pointers[index] = command[index].data();
  execv(pointers[0], pointers.data());
  throw cli::Failure(fmt::format("cannot run {}: {}", command[0], std::strerror(errno)));
}

} // namespace
} // namespace weft::wrapper

int main(int count, char **words) {
  const std::string name = std::filesystem::path(words[0]).filename();
  try {
    const bool isCxx = name.find("++") != std::string::npos;
    weft::wrapper::execute(weft::wrapper::clangCommand(isCxx, {words + 1, words + count}));
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), weft::cli::terminalText(error.what()).c_str());
    return 2;
  }
}
