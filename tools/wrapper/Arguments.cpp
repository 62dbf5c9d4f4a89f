#include "tools/wrapper/Arguments.h"

#include "common/abi/hosted/Targets.h"
#include "tools/cli/Command.h"
#include "tools/wrapper/Files.h"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <utility>

namespace weft::wrapper {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view OptionPrefixes[] = {"--weft-", "-fplugin-arg-weft-"};

// Each list has a space on both sides of every word.
constexpr std::string_view StopsBeforeLinking =
    " -c -S -E -M -MM -fsyntax-only -emit-ast -extract-api --analyze --precompile --compile"
    " --cuda-device-only --offload-device-only"
    " --assemble --preprocess --dependencies --user-dependencies --emit-static-lib -r ";
constexpr std::string_view Relocatable = " -r -i --relocatable -relocatable -Ur ";
constexpr std::string_view Static = " -static --static -static-pie ";
constexpr std::string_view NoOrdinaryProgram =
    " -shared --shared -Bshareable -nostdlib --no-standard-libraries -nostartfiles -nodefaultlibs"
    " -nolibc ";
constexpr std::string_view HeaderSuffixes = " .h .hh .hpp .hxx .H ";
constexpr std::string_view TakesNextWord =
    " -o -x -I -D -U -L -B -F -T -e -u -z -l -MF -MT -MQ -MJ -include -include-pch -imacros"
    " -isystem -isystem-after -cxx-isystem -idirafter -iquote -iprefix -iwithprefix"
    " -iwithprefixbefore -isysroot -iwithsysroot -ivfsoverlay -target -arch -rpath -mllvm -Xclang"
    " -Xlinker -Xassembler -Xpreprocessor -Xanalyzer -resource-dir -working-directory -dumpdir"
    " -dependency-file -serialize-diagnostics --serialize-diagnostics --sysroot --param --config"
    " --output --language --include ";

bool isIn(std::string_view list, std::string_view word) {
  return word.find(' ') == std::string_view::npos &&
         list.find(" " + std::string(word) + " ") != std::string_view::npos;
}

const std::string_view *optionPrefix(std::string_view word) {
  const auto *found = std::ranges::find_if(
      OptionPrefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
  return found == std::end(OptionPrefixes) ? nullptr : found;
}

// Splits as Clang does: at white space, with quotes, and a backslash before any character.
Words splitResponseFile(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF"))
    text.remove_prefix(3);
  Words words(1);
  char quote = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char character = text[index];
    if (character == '\\' && index + 1 < text.size())
      words.back() += text[++index];
    else if (quote ? character == quote : character == '"' || character == '\'')
      quote = quote ? '\0' : character;
    else if (quote || std::string_view(" \t\r\n").find(character) == std::string_view::npos)
      words.back() += character;
    else
      words.emplace_back();
  }
  std::erase(words, "");
  return words;
}

// Appends the word, or the words of the response file that it names. False if Clang cannot be
// left to read that file, because it holds our options or was a pipe.
bool expand(const std::string &word, Words &words, int depth = 0) {
  constexpr int MaxDepth = 32;
  const auto text = word.starts_with('@') ? readFile(word.substr(1)) : std::nullopt;
  if (!text) {
    words.push_back(word);
    return !optionPrefix(word) && word != "--";
  }
  if (depth == MaxDepth)
    throw cli::Failure("the response file " + word + " includes itself; remove that line");
  bool unchanged = std::filesystem::is_regular_file(word.substr(1));
  for (const std::string &inner : splitResponseFile(*text))
    unchanged &= expand(inner, words, depth + 1);
  return unchanged;
}

// Follows the expanded words of a command line.
class Scanner {
public:
  // True if the word is one of our options.
  bool read(const std::string &word) {
    mode_.namesStaticRuntime |= word.ends_with("libweft.a");
    if (!awaitingValue_.empty())
      readValue(std::exchange(awaitingValue_, ""), word);
    else if (onlyInputsFollow_ || word == "-" || !word.starts_with('-'))
      readInput(word);
    else if (optionPrefix(word))
      return true;
    else
      readOption(word);
    return false;
  }

  bool onlyInputsFollow() const { return onlyInputsFollow_; }

  Mode mode() const {
    Mode mode = mode_;
    mode.links = hasLinkerInput_ && !stops_ && !isUnservedTarget(target_);
    mode.isIncomplete = !awaitingValue_.empty();
    return mode;
  }

private:
  void readOption(std::string_view word) {
    if (isIn(TakesNextWord, word))
      awaitingValue_ = word;
    else if (word.starts_with("-x") || word.starts_with("-l") || word.starts_with("-B") ||
             word.starts_with("-T"))
      readValue(word.substr(0, 2), word.substr(2));
    else if (word.starts_with("-Wl,"))
      readLinkerList(word.substr(4));
    else if (word.starts_with("-fuse-ld=") || word.starts_with("--ld-path=") ||
             word.starts_with("--target="))
      mode_.linkerChoice.emplace_back(word);
    if (word.starts_with("--target="))
      target_ = word.substr(word.find('=') + 1);
    stops_ |= isIn(StopsBeforeLinking, word);
    mode_.isStatic |= isIn(Static, word);
    mode_.isOrdinaryProgram &= !isIn(NoOrdinaryProgram, word);
    mode_.onlyPreprocesses |= word == "-E";
    mode_.onlyListsDependencies |= word == "-M" || word == "-MM";
    mode_.writesDependencies |= word == "-MD" || word == "-MMD" || word.starts_with("-Wp,-MD,") ||
                                word.starts_with("-Wp,-MMD,");
    onlyInputsFollow_ = word == "--";
  }

  void readValue(std::string_view option, std::string_view value) {
    if (option == "-x" || option == "--language")
      language_ = value;
    else if (option == "-B" || option == "-target")
      mode_.linkerChoice.insert(mode_.linkerChoice.end(),
                                {std::string(option), std::string(value)});
    else if (option == "-Xlinker")
      readLinkerWord(value);
    if (option == "-target")
      target_ = value;
    hasLinkerInput_ |= option == "-l";
    mode_.hasLinkerScript |= option == "-T";
  }

  void readLinkerWord(std::string_view word) {
    hasLinkerInput_ = true;
    stops_ |= isIn(Relocatable, word);
    mode_.isOrdinaryProgram &= !isIn(NoOrdinaryProgram, word);
    mode_.partitionsModule |= word.find("lto-partitions") != std::string_view::npos;
    mode_.collectsSections |= word == "--gc-sections" || word == "-gc-sections";
    mode_.hasLinkerScript |= word.starts_with("-T") || word.starts_with("-dT") ||
                             word.starts_with("--script") || word.starts_with("--default-script");
  }

  void readLinkerList(std::string_view list) {
    for (std::size_t comma = 0; comma != std::string_view::npos; list.remove_prefix(comma + 1)) {
      comma = list.find(',');
      readLinkerWord(list.substr(0, comma));
    }
  }

  // A header is precompiled and not linked, with or without -c.
  void readInput(const std::string &word) {
    hasLinkerInput_ |= language_ == "none"
                           ? !isIn(HeaderSuffixes, std::filesystem::path(word).extension().native())
                           : !language_.ends_with("-header");
  }

  std::string awaitingValue_;
  std::string language_ = "none";
  std::string target_;
  bool onlyInputsFollow_ = false;
  bool hasLinkerInput_ = false;
  bool stops_ = false;
  Mode mode_;
};

} // namespace

Arguments readArguments(std::span<char *> words) {
  Arguments arguments;
  Scanner scanner;
  for (const char *typed : words) {
    Words expanded, kept;
    const bool unchanged = expand(typed, expanded) && !scanner.onlyInputsFollow();
    for (const std::string &word : expanded) {
      // Our flags come last, so "--" has to go, and the inputs after it must not look like flags.
      const bool afterDashes = scanner.onlyInputsFollow();
      if (scanner.read(word))
        arguments.options.push_back(word.substr(optionPrefix(word)->size()));
      else if (afterDashes)
        kept.push_back(word.starts_with('-') && word != "-" ? "./" + word : word);
      else if (!scanner.onlyInputsFollow())
        kept.push_back(word);
    }
    // A response file may be too long for a command line.
    if (unchanged)
      kept = {typed};
    arguments.forClang.insert(arguments.forClang.end(), kept.begin(), kept.end());
  }
  arguments.mode = scanner.mode();
  return arguments;
}

} // namespace weft::wrapper
