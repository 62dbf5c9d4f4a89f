#include "tools/wrapper/Arguments.h"

#include "common/abi/hosted/Targets.h"
#include "tools/cli/Command.h"
#include "tools/wrapper/Files.h"

#include <algorithm>
#include <ranges>

#include <llvm/Config/llvm-config.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/TargetParser/Triple.h>

// The table moved in Clang 22.
#if __has_include(<clang/Options/Options.h>)
#include <clang/Options/Options.h>
namespace driver = clang;
#else
#include <clang/Driver/Options.h>
namespace driver = clang::driver;
#endif

namespace weft::wrapper {
namespace {

using namespace driver::options;
using llvm::StringRef;
using llvm::opt::Arg;
using llvm::opt::ArgList;

bool isOneOf(StringRef word, std::initializer_list<StringRef> words) {
  return llvm::is_contained(words, word);
}

// What follows the prefix of one of our options.
std::optional<std::string> ownOption(StringRef word) {
  if (word.consume_front("--weft-") || word.consume_front("-fplugin-arg-weft-"))
    return word.str();
  return std::nullopt;
}

Words split(StringRef text, llvm::cl::TokenizerCallback tokenizer) {
  text.consume_front("\xEF\xBB\xBF");
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> words;
  tokenizer(text, saver, words, /*MarkEOLs=*/false);
  return {words.begin(), words.end()};
}

// Appends the word, or the words of the response file that it names. False if Clang cannot be
// left to read that file, because it was a pipe.
bool expand(const std::string &word, llvm::cl::TokenizerCallback tokenizer, Words &words,
            int depth = 0) {
  constexpr int MaxDepth = 32;
  const auto text = word.starts_with('@') ? readFile(word.substr(1)) : std::nullopt;
  if (!text) {
    words.push_back(word);
    return true;
  }
  if (depth == MaxDepth)
    throw cli::Failure("the response file " + word + " includes itself; remove that line");
  bool canReread = std::filesystem::is_regular_file(word.substr(1));
  for (const std::string &inner : split(*text, tokenizer))
    canReread &= expand(inner, tokenizer, words, depth + 1);
  return canReread;
}

// It points into `words`.
llvm::opt::InputArgList parse(const Words &words, bool &isIncomplete) {
  std::vector<const char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(word.c_str());
  unsigned missingIndex = 0, missingCount = 0;
  auto list = driver::getDriverOptTable().ParseArgs(pointers, missingIndex, missingCount,
                                                    llvm::opt::Visibility(ClangOption));
  isIncomplete = missingCount != 0;
  return list;
}

Platform platformOf(const llvm::Triple &triple) {
  const bool isGlibc =
      triple.isOSLinux() && isOneOf(triple.getEnvironmentName(), {"", "unknown", "gnu"});
  return {triple.getArch() == llvm::Triple::x86 ? "i686"
          : triple.isAArch64() || triple.isX86() || triple.isRISCV()
              ? llvm::Triple::getArchTypeName(triple.getArch()).str()
              : triple.getArchName().str(),
          triple.getOSName().str(), isGlibc ? "gnu" : triple.getEnvironmentName().str()};
}

Platform targetPlatform(const ArgList &list) {
  llvm::Triple triple(llvm::Triple::normalize(list.getLastArgValue(OPT_target, LLVM_HOST_TRIPLE)));
  if (const Arg *width = list.getLastArg(OPT_m32, OPT_m64, OPT_mx32)) {
    triple = width->getOption().matches(OPT_m32) ? triple.get32BitArchVariant()
                                                 : triple.get64BitArchVariant();
    if (width->getOption().matches(OPT_mx32))
      triple.setEnvironment(triple.isMusl() ? llvm::Triple::MuslX32 : llvm::Triple::GNUX32);
  }
  return platformOf(triple);
}

std::string chosenLinker(const ArgList &list) {
  if (list.hasArg(OPT_ld_path_EQ))
    return list.getLastArgValue(OPT_ld_path_EQ).str();
  const StringRef name = list.getLastArgValue(OPT_fuse_ld_EQ);
  return name.empty() || name == "ld" || name.contains('/') ? name.str() : "ld." + name.str();
}

bool stopsBeforeLinking(const ArgList &list) {
  const auto isStop = [](const Arg *action) {
    return !action->getOption().matches(OPT_emit_interface_stubs) &&
           !action->getOption().matches(OPT_emit_merged_ifs);
  };
  return llvm::any_of(list.filtered(OPT_Action_Group), isStop) ||
         list.hasArg(OPT_M, OPT_MM, OPT_emit_ast, OPT__analyze, OPT_offload_device_only,
                     OPT_emit_static_lib, OPT_r) ||
         list.getLastArgValue(OPT_driver_mode) == "cpp";
}

// A header is precompiled and not linked, with or without -c.
bool hasLinkerInput(const ArgList &list) {
  StringRef language = "none";
  const auto isLinked = [&](const std::filesystem::path &file) {
    return language == "none"
               ? !isOneOf(file.extension().native(), {".h", ".hh", ".hpp", ".hxx", ".H"})
               : !language.contains("-header");
  };
  for (const Arg *argument : list) {
    const llvm::opt::Option option = argument->getOption();
    if (option.matches(OPT_x))
      language = argument->getValue();
    if (option.hasFlag(LinkerInput) ||
        ((option.matches(OPT_INPUT) || option.matches(OPT__DASH_DASH)) &&
         llvm::any_of(argument->getValues(), isLinked)))
      return true;
  }
  return false;
}

void readLinkerWords(const ArgList &list, Mode &mode) {
  Words words;
  for (const std::string &word : list.getAllArgValues(OPT_Wl_COMMA))
    // The linker could not read a pipe again.
    if (word.starts_with('@') && std::filesystem::is_regular_file(word.substr(1)))
      expand(word, llvm::cl::TokenizeGNUCommandLine, words);
    else
      words.push_back(word);
  llvm::append_range(words, list.getAllArgValues(OPT_Xlinker));

  StringRef previous;
  for (const StringRef typed : words) {
    // Linkers take their long options with one dash or two.
    const StringRef word = typed.starts_with("--") ? typed.drop_front() : typed;
    mode.links &= !isOneOf(word, {"-r", "-i", "-relocatable", "-Ur"});
    mode.isOrdinaryProgram &= !isOneOf(word, {"-shared", "-Bshareable", "-nostdlib"});
    mode.partitionsModule |= word.contains("lto-partitions");
    mode.collectsSections |= word == "-gc-sections";
    mode.hasLinkerScript |= word.starts_with("-T") || word.starts_with("-dT") ||
                            word.starts_with("-script") || word.starts_with("-default-script");
    mode.namesStaticRuntime |= word.ends_with("libweft.a");
    if (previous == "-L" || (word.starts_with("-L") && word != "-L"))
      mode.libraryFolders.emplace_back(previous == "-L" ? word : word.drop_front(2));
    previous = word;
  }
}

Mode modeOf(const ArgList &list) {
  Mode mode;
  mode.platform = targetPlatform(list);
  mode.triple = list.getLastArgValue(OPT_target);
  mode.sysroot = list.getLastArgValue(OPT__sysroot_EQ);
  mode.linker = chosenLinker(list);
  mode.programFolders = list.getAllArgValues(OPT_B);
  mode.libraryFolders = list.getAllArgValues(OPT_L);
  mode.links = hasLinkerInput(list) && !stopsBeforeLinking(list) &&
               !isUnservedTarget(mode.triple) && !isUnservedTarget(mode.platform.name());
  mode.isStatic = list.hasArg(OPT_static, OPT_static_pie);
  mode.isOrdinaryProgram =
      !list.hasArg(OPT_shared, OPT_nostdlib, OPT_nostartfiles, OPT_nodefaultlibs, OPT_nolibc);
  mode.hasLinkerScript = list.hasArg(OPT_T);
  mode.choosesUnwinder = list.hasArg(OPT_rtlib_EQ, OPT_unwindlib_EQ, OPT_shared_libgcc);
  mode.onlyPreprocesses = list.hasArg(OPT_E);
  mode.onlyListsDependencies = list.hasArg(OPT_M, OPT_MM);
  mode.writesDependencies = list.hasArg(OPT_MD, OPT_MMD);
  for (const Arg *argument : list.filtered(OPT_Wp_COMMA))
    mode.writesDependencies |= argument->containsValue("-MD") || argument->containsValue("-MMD");
  for (const Arg *argument : list.filtered(OPT_INPUT, OPT__DASH_DASH, OPT_l))
    for (const StringRef file : argument->getValues())
      mode.namesStaticRuntime |= file.ends_with("libweft.a");
  readLinkerWords(list, mode);
  return mode;
}

// Removes our options from the words. Our flags come last, so "--" has to go too, and the inputs
// after it must not look like flags.
std::vector<std::optional<std::string>> wordsForClang(const Words &words, const ArgList &list,
                                                      Words &options) {
  std::vector<std::optional<std::string>> kept(words.begin(), words.end());
  for (const Arg *argument : list) {
    const std::size_t index = argument->getIndex();
    if (const auto option = ownOption(words[index])) {
      options.push_back(*option);
      kept[index].reset();
    } else if (argument->getOption().matches(OPT__DASH_DASH)) {
      kept[index].reset();
      for (std::size_t input = index + 1; input < words.size(); ++input)
        if (words[input].starts_with('-') && words[input] != "-")
          kept[input] = "./" + words[input];
    }
  }
  return kept;
}

} // namespace

Platform nativePlatform() {
  return platformOf(llvm::Triple(llvm::Triple::normalize(LLVM_HOST_TRIPLE)));
}

Arguments readArguments(std::span<char *> typed) {
  llvm::cl::TokenizerCallback tokenizer = llvm::cl::TokenizeGNUCommandLine;
  for (const StringRef word : typed)
    if (word.starts_with("--rsp-quoting="))
      tokenizer = word.ends_with("=windows") ? llvm::cl::TokenizeWindowsCommandLine
                                             : llvm::cl::TokenizeGNUCommandLine;
  struct Expansion {
    const char *typed;
    std::size_t begin, end;
    bool canReread;
  };
  Words words;
  std::vector<Expansion> expansions;
  for (const char *word : typed) {
    const std::size_t begin = words.size();
    const bool canReread = expand(word, tokenizer, words);
    expansions.push_back({word, begin, words.size(), canReread});
  }

  bool isIncomplete = false;
  const llvm::opt::InputArgList list = parse(words, isIncomplete);
  Arguments arguments{.mode = modeOf(list)};
  arguments.mode.isIncomplete = isIncomplete;
  const auto kept = wordsForClang(words, list, arguments.options);
  for (const Expansion &expansion : expansions) {
    const auto indices = std::views::iota(expansion.begin, expansion.end);
    // A response file may be too long for a command line.
    if (expansion.canReread && std::ranges::all_of(indices, [&](std::size_t index) {
          return kept[index] == words[index];
        }))
      arguments.forClang.emplace_back(expansion.typed);
    else
      for (const std::size_t index : indices)
        if (const auto &word = kept[index])
          arguments.forClang.push_back(*word);
  }
  return arguments;
}

Mode readConfiguration(const std::vector<std::filesystem::path> &files) {
  llvm::BumpPtrAllocator memory;
  llvm::cl::ExpansionContext context(memory, llvm::cl::tokenizeConfigFile);
  Words words;
  for (const std::filesystem::path &file : files) {
    llvm::SmallVector<const char *> flags;
    // Clang will say what is wrong with it.
    llvm::consumeError(context.readConfigFile(file.native(), flags));
    // A $ puts a flag at the end of the link.
    for (const StringRef flag : flags)
      words.emplace_back(flag.ltrim('$'));
  }
  bool isIncomplete = false;
  return modeOf(parse(words, isIncomplete));
}

} // namespace weft::wrapper
