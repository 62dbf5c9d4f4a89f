// Man pages, made from the same tables as the help.
#pragma once

#include "tools/cli/Command.h"

namespace weft::cli {

struct ManSection {
  std::string title;
  std::string text;
  std::vector<std::pair<std::string, std::string>> entries; // a name, and what it means
  std::string examples;
};

// These return roff.
std::string manPage(const std::string &name, const std::string &summary, const std::string &usage,
                    const std::vector<ManSection> &sections);
std::string manPage(const Program &program);

// What the help shows after an option's names, such as "FILE" or "text|json".
std::string valueName(const Option &option);

} // namespace weft::cli
