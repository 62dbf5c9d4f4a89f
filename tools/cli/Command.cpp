#include "tools/cli/Command.h"

#include "tools/cli/Completion.h"
#include "tools/cli/ManPage.h"
#include "tools/cli/Output.h"
#include "tools/cli/Text.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace weft::cli {
namespace {

void addOption(CLI::App &parser, const Option &option) {
  const std::string names(option.bareNames());
  const auto add = [&]<class T>(T *value) {
    if constexpr (std::is_same_v<T, bool>)
      return parser.add_flag(names, *value, option.help);
    else
      return parser.add_option(names, *value, option.help);
  };
  CLI::Option *added = std::visit(add, option.value)->required(option.required);
  // Otherwise a repeatable option would swallow the positional arguments after it.
  if (option.names.starts_with('-'))
    added->allow_extra_args(false);
  if (const std::string value = valueName(option); !value.empty() || !names.starts_with('-'))
    added->option_text(value + (option.required ? " (required)" : " "));
  if (!option.choices.empty())
    added->check(CLI::IsMember(option.choices));
}

// The parser leaves a command's `rest` alone, and so knows nothing to say of it.
struct HelpWithProgram : CLI::Formatter {
  std::string make_usage(const CLI::App * /*parser*/, std::string invocation) const override {
    return fmt::format("Usage: {} [OPTIONS] PROGRAM [ARG...]\n", invocation);
  }
};

const Command *findCommand(const Program &program, std::string_view name) {
  const auto found = std::ranges::find(program.commands, name, &Command::name);
  return found == program.commands.end() ? nullptr : &*found;
}

int runCommand(const Program &program, const Command &command, std::span<char *> arguments) {
  const std::string invocation = program.name + " " + command.name;
  CLI::App parser(command.summary, invocation);
  if (!command.examples.empty())
    parser.footer("Examples:\n" + command.examples);
  for (const Option &option : command.options)
    addOption(parser, option);
  if (command.rest)
    parser.formatter(std::make_shared<HelpWithProgram>());
  parser.get_formatter()->column_width(34);
  parser.prefix_command(command.rest != nullptr);
  try {
    parser.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success &help) {
    return parser.exit(help);
  } catch (const CLI::ParseError &error) {
    throw Failure(fmt::format("{}; see '{} --help'", error.what(), invocation));
  }
  if (command.rest) {
    *command.rest = parser.remaining();
    if (!command.rest->empty() && command.rest->front() == "--")
      command.rest->erase(command.rest->begin());
    else if (!command.rest->empty() && command.rest->front().starts_with('-'))
      throw Failure(
          fmt::format("unknown option {}; see '{} --help'", command.rest->front(), invocation));
  }
  return command.run();
}

void printOverview(const Program &program) {
  fmt::print("{}\n\nUsage: {} COMMAND [OPTIONS]\n\n", program.summary, program.name);
  for (const Command &command : program.commands)
    fmt::print("  {:<9}{}\n", command.name, command.summary);
  fmt::print("\n'{0} COMMAND --help' has the options and examples.\n"
             "For completion in bash: eval \"$({0} --completion)\"\n",
             program.name);
}

int dispatch(const Program &program, std::span<char *> arguments) {
  const std::string_view first = arguments.empty() ? "" : arguments[0];
  if (first == "--help" || first == "-h") {
    printOverview(program);
    return 0;
  }
  if (first == "--version") {
    fmt::print("{} {}\n", program.name, WEFT_VERSION);
    return 0;
  }
  if (first == "--completion") {
    fmt::print("{}", bashCompletion(program));
    return 0;
  }
  if (first == "--man") {
    fmt::print("{}", manPage(program));
    return 0;
  }
  if (const Command *command = findCommand(program, first))
    return runCommand(program, *command, arguments.subspan(1));
  // A plain word that names no file is more likely a mistyped command.
  const bool isMistyped = !first.empty() && first.find_first_of("-./") == std::string_view::npos &&
                          access(arguments[0], F_OK) != 0;
  if (const Command *command = findCommand(program, program.defaultCommand); command && !isMistyped)
    return runCommand(program, *command, arguments);
  throw Failure(fmt::format(
      "{}; see '{} --help'",
      first.empty() ? "no command"
                    : fmt::format("unknown command {}'{}'",
                                  program.defaultCommand.empty() ? "" : "or file ", first),
      program.name));
}

} // namespace

int runProgram(const Program &program, std::span<char *> arguments) {
  try {
    return dispatch(program, arguments.subspan(1));
  } catch (const OutputClosed &) {
    return 0;
  } catch (const std::exception &error) {
    fmt::print(stderr, "{}: {}\n", program.name, terminalText(error.what()));
    return 2;
  }
}

} // namespace weft::cli
