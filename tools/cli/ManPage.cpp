#include "tools/cli/ManPage.h"

#include <fmt/core.h>

namespace weft::cli {
namespace {

// Whole lines that roff prints as they are, so that a command can be copied from the page.
std::string lines(std::string_view text) {
  std::string result;
  for (const char character : text) {
    if (character == '.' && (result.empty() || result.back() == '\n'))
      result += "\\&";
    switch (character) {
    case '\\':
      result += "\\e";
      break;
    case '-':
      result += "\\-";
      break;
    case '\'':
      result += "\\(aq";
      break;
    case '`':
      result += "\\(ga";
      break;
    case '^':
      result += "\\(ha";
      break;
    case '~':
      result += "\\(ti";
      break;
    default:
      result += character;
    }
  }
  return result.empty() || result.back() == '\n' ? result : result + '\n';
}

ManSection sectionFor(const Program &program, const Command &command) {
  ManSection section{program.name + ' ' + command.name, command.summary, {}, command.examples};
  for (const Option &option : command.options) {
    const std::string value = valueName(option);
    section.entries.emplace_back(std::string(option.bareNames()) +
                                     (value.empty() ? "" : ' ' + value),
                                 option.help + (option.required ? " (required)" : ""));
  }
  if (command.rest)
    section.entries.emplace_back("PROGRAM [ARG...]", "what to run, after the options");
  return section;
}

} // namespace

std::string valueName(const Option &option) {
  std::string name =
      option.names.substr(std::min(option.bareNames().size() + 1, option.names.size()));
  for (const std::string &choice : option.choices)
    name += (name.empty() ? "" : "|") + choice;
  return name;
}

std::string manPage(const std::string &name, const std::string &summary, const std::string &usage,
                    const std::vector<ManSection> &sections) {
  std::string page = fmt::format(".TH {0} 1 \"\" \"Weft {1}\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {2}"
                                 ".SH SYNOPSIS\n.nf\n{3}.fi\n",
                                 name, WEFT_VERSION, lines(summary), lines(usage));
  for (const ManSection &section : sections) {
    page += ".SH " + lines(section.title) + lines(section.text);
    for (const auto &[entry, help] : section.entries)
      page += ".TP\n.B\n" + lines(entry) + lines(help);
    if (!section.examples.empty())
      page += ".PP\nExamples:\n.nf\n" + lines(section.examples) + ".fi\n";
  }
  return page + ".SH SEE ALSO\n" +
         lines("weft(1), weft-cc(1), trace-dump(1), and the manual in share/doc/weft.");
}

std::string manPage(const Program &program) {
  std::vector<ManSection> sections = {{.title = "Commands"}};
  for (const Command &command : program.commands) {
    sections.front().entries.emplace_back(command.name, command.summary);
    sections.push_back(sectionFor(program, command));
  }
  if (!program.defaultCommand.empty())
    sections.front().text = "The default is " + program.defaultCommand + '.';
  return manPage(program.name, program.summary, program.name + " COMMAND [OPTIONS]", sections);
}

} // namespace weft::cli
