#include "tools/cli/Completion.h"

#include <ranges>

#include <fmt/core.h>

namespace weft::cli {
namespace {

// Bash splits --format=json into three words. Where nothing is offered, it completes file names.
constexpr std::string_view Script = R"(_{program}_complete() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}}
  local command=${{COMP_WORDS[1]}} words=
  [[ $word == = ]] && word=
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD-2]}}
  [[ " {commands}" == *" $command "* ]] || command={default}
  if [[ $COMP_CWORD == 1 && $word != -* ]]; then
    words='{commands}'
  else
    case "$command $before $word" in
{cases}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _{program}_complete {program}
)";

std::string casesFor(const Command &command) {
  std::string cases, allNames;
  for (const Option &option : command.options) {
    std::string choices;
    for (const std::string &choice : option.choices)
      choices += choice + ' ';
    for (const auto part : std::views::split(option.bareNames(), ',')) {
      const std::string name(part.begin(), part.end());
      if (name.starts_with('-'))
        allNames += name + ' ';
      if (!choices.empty())
        cases += fmt::format("      '{} {} '*) words='{}' ;;\n", command.name, name, choices);
    }
  }
  return cases + fmt::format("      '{} '*' -'*) words='{}--help' ;;\n", command.name, allNames);
}

} // namespace

std::string bashCompletion(const Program &program) {
  std::string commands, cases;
  for (const Command &command : program.commands) {
    commands += command.name + ' ';
    cases += casesFor(command);
  }
  return fmt::format(Script, fmt::arg("program", program.name), fmt::arg("commands", commands),
                     fmt::arg("default", program.defaultCommand), fmt::arg("cases", cases));
}

} // namespace weft::cli
