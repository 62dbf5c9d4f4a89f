#include "tools/wrapper/Help.h"

#include "common/abi/CompileOptions.h"
#include "tools/cli/ManPage.h"

#include <fmt/core.h>

namespace weft::wrapper {
namespace {

constexpr const char *Summary =
    "Runs Clang with Weft's plugin loaded, its headers found and its runtime linked.";
constexpr const char *Usage = "weft-cc [--weft-KEY=VALUE...] CLANG-ARGUMENT...\n"
                              "weft-c++ [--weft-KEY=VALUE...] CLANG-ARGUMENT...\n";

std::vector<cli::ManSection> sections() {
  cli::ManSection options{.title = "Options"};
  for (const CompileOption &option : CompileOptions) {
    const std::string value = option.takesTerms ? "=TERMS" : "=VALUE";
    options.entries.emplace_back(
        fmt::format("--weft-{}{}", option.key, option.bareValue ? '[' + value + ']' : value),
        option.help);
  }
  options.entries.emplace_back("--weft-help", "this help; --help is Clang's");
  return {options,
          {.title = "Environment",
           .entries = {{"WEFT_CLANG", "the Clang to run (default: the newest supported on PATH)"},
                       {"WEFT_KEY", "the value of --weft-KEY where that is not given"}}}};
}

} // namespace

std::string helpText() {
  std::string text = fmt::format("{}\n\nUsage:\n{}", Summary, Usage);
  for (const cli::ManSection &section : sections()) {
    text += fmt::format("\n{}:\n", section.title);
    for (const auto &[name, help] : section.entries)
      text += fmt::format("  {:<30}{}\n", name, help);
  }
  return text;
}

std::string manPage() { return cli::manPage("weft-cc", Summary, Usage, sections()); }

} // namespace weft::wrapper
