// `weft map`: where a binary's functions lie, what is at an address, and what inlining costs.
#include "tools/cli/Text.h"
#include "tools/weft/Commands.h"
#include "tools/weft/map/Selection.h"

#include <cctype>
#include <charconv>
#include <cstring>

#include <fmt/core.h>

namespace weft {
namespace {

using codemap::CodeMap;

// Longer than any address, however many zeros lead it.
constexpr std::size_t MaxAddressText = 64;

struct MapOptions {
  std::string binary;
  std::vector<std::string> arguments;
  std::vector<std::string> pointcuts;
  std::string format = "tree";
  std::string debugFile;
  bool inlined = false;
  bool inside = false;
  bool lines = false;
};

void say(std::string_view text) { fmt::print(stderr, "weft: {}\n", cli::terminalText(text)); }

std::uint64_t parseAddress(std::string_view text) {
  const bool isHex = text.starts_with("0x") || text.starts_with("0X");
  const std::string_view digits = text.substr(isHex ? 2 : 0);
  // Zeros lead the bare hexadecimal of nm and objdump, which must not pass for decimal.
  const int base = isHex || text.starts_with('0') ? 16 : 10;
  std::uint64_t address = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), address, base);
  if (error != std::errc() || end != digits.end())
    throw cli::Failure(fmt::format(
        "'{}' is not an address; write a 64-bit number, in hexadecimal as 0x11a0 or in decimal",
        cli::terminalText(text)));
  return address;
}

void readAddresses(std::vector<std::uint64_t> &addresses) {
  constexpr std::string_view ByteOrderMark = "\xef\xbb\xbf";
  std::string word;
  for (int character = 0; character != EOF;) {
    character = getchar_unlocked();
    if (character != EOF && !std::isspace(character) && word.size() <= MaxAddressText) {
      word += static_cast<char>(character);
      if (word == ByteOrderMark)
        word.clear();
    } else if (!word.empty()) {
      addresses.push_back(
          parseAddress(character == EOF || std::isspace(character) ? word : word + "..."));
      word.clear();
    }
  }
  if (std::ferror(stdin))
    throw cli::Failure(fmt::format("cannot read the addresses: {}", std::strerror(errno)));
}

// Moves pointcuts from among the arguments to the options. Null if no argument gives addresses.
std::optional<std::vector<std::uint64_t>> takeAddresses(MapOptions &options) {
  std::vector<std::uint64_t> addresses;
  bool given = false;
  for (const std::string &argument : options.arguments) {
    const bool isNumber = std::isdigit(static_cast<unsigned char>(argument[0])) != 0;
    given = given || isNumber || argument == "-";
    if (isNumber)
      addresses.push_back(parseAddress(argument));
    else if (argument == "-")
      readAddresses(addresses);
    else
      options.pointcuts.push_back(argument);
  }
  if (!given)
    return std::nullopt;
  if (!options.pointcuts.empty())
    throw cli::Failure(fmt::format("'{}' is not an address, and a pointcut does not go with "
                                   "addresses; write hexadecimal ones as 0x11a0",
                                   options.pointcuts[0]));
  if (options.inlined || options.inside || options.lines)
    throw cli::Failure("--inlined, --inside and --lines do not go with addresses; leave one out");
  return addresses;
}

// Takes out the addresses that are not in the code, and returns a message about them.
std::string removeStrays(const codemap::ElfFile &binary, std::vector<std::uint64_t> &addresses) {
  const auto isStray = [&](std::uint64_t address) { return !holding(binary.code(), address); };
  const auto first = std::ranges::find_if(addresses, isStray);
  if (first == addresses.end())
    return {};
  const std::uint64_t example = *first;
  const std::size_t count = std::erase_if(addresses, isStray);
  if (binary.code().empty())
    return {};
  return fmt::format("{:#x} {} outside the code of {} ({:#x} to {:#x}); give link-time addresses: "
                     "from a run-time one, subtract where the binary was loaded",
                     example, count == 1 ? "is" : fmt::format("and {} more are", count - 1),
                     binary.path(), binary.code().front().range.start,
                     binary.code().back().range.end);
}

int runMap(MapOptions &options) {
  auto addresses = takeAddresses(options);
  map::Selection selection(options.pointcuts, options.inside);
  std::string error;
  auto binary = codemap::ElfFile::open(options.binary, error);
  if (!binary)
    throw cli::Failure(error);

  CodeMap codeMap(std::move(binary), options.debugFile);
  const auto printer =
      options.format == "json" ? map::Printer::json(codeMap) : map::Printer::text(codeMap);
  if (addresses) {
    error = removeStrays(codeMap.binary(), *addresses);
    printer->stacks(*addresses);
  } else if (options.inlined) {
    printer->ranking(selection.ranking(codeMap));
  } else {
    printer->regions(selection.regions(codeMap), options.lines);
  }

  for (const std::string &line : selection.unmatchedTerms())
    say(line);
  const codemap::Problems &problems = codeMap.problems();
  for (const std::string &line : {problems.summary(), error})
    if (!line.empty())
      say(line);
  return problems.fault.empty() && error.empty() ? 0 : 2;
}

} // namespace

cli::Command mapCommand() {
  const auto options = std::make_shared<MapOptions>();
  return {
      .name = "map",
      .summary = "Shows where each function's machine code lies, inlined copies included",
      .examples = "  weft map ./shop 'shop::Cart::*'     these functions and their inlined copies\n"
                  "  weft map ./shop 0x11a0 0x2f4c       the inline stack at each address\n"
                  "  weft map --inlined ./shop           what inlining costs, by function\n",
      .options = {{"BINARY", &options->binary, "An executable or a shared library", {}, true},
                  {"ADDRESS_OR_POINTCUT", &options->arguments,
                   "Link-time addresses, - to read them from standard input, or a pointcut"},
                  {"--only", &options->pointcuts, "A pointcut, which may start with an exclusion"},
                  {"--inside", &options->inside, "Also select what was inlined into a match"},
                  {"--inlined", &options->inlined,
                   "Rank functions by the bytes that their inlined copies take"},
                  {"--lines", &options->lines, "Add each region's source lines"},
                  {"--format", &options->format, "The default is tree", {"tree", "json"}},
                  {"--debug-file", &options->debugFile, "The binary's separate debug file"}},
      .run = [options] { return runMap(*options); }};
}

} // namespace weft
