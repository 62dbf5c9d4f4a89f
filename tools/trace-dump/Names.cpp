#include "tools/trace-dump/Names.h"

#include "tools/cli/Text.h"

#include <unordered_map>

#include <fmt/core.h>

namespace weft::dump {
namespace {

using reader::Function;

// The length of the operator's own characters, if `name` has an operator's name just before `at`.
std::size_t operatorLength(std::string_view name, std::size_t at) {
  constexpr std::string_view Keyword = "operator";
  if (!name.substr(0, at).ends_with(Keyword))
    return 0;
  if (const unsigned char before = at == Keyword.size() ? ' ' : name[at - Keyword.size() - 1];
      std::isalnum(before) || before == '_')
    return 0;
  for (const std::string_view token : {"<=>", "<<", ">>", "->", "<", ">"})
    if (name.substr(at).starts_with(token))
      return token.size();
  return 0;
}

std::string withParameters(const Function &function) { return function.name + function.parameters; }

std::string withFile(const Function &function) {
  return fmt::format("{} ({}:{})", function.name,
                     function.file.substr(function.file.rfind('/') + 1), function.line);
}

// Replaces each outermost list of template arguments that, with its brackets, is too long.
std::string replaceTemplates(std::string_view name, std::size_t longestKept,
                             std::string_view replacement) {
  std::string result;
  std::size_t depth = 0, opening = 0;
  for (std::size_t at = 0; at < name.size();) {
    if (const std::size_t length = operatorLength(name, at)) {
      result += name.substr(at, length);
      at += length;
      continue;
    }
    const char character = name[at++];
    if (character == '<' && depth++ == 0)
      opening = result.size();
    result += character;
    if (character != '>' || depth == 0)
      continue;
    --depth;
    if (depth == 0 && result.size() - opening > longestKept)
      result.replace(opening, std::string::npos, replacement);
  }
  return result;
}

} // namespace

std::string shortenTemplates(std::string_view name) { return replaceTemplates(name, 18, "<...>"); }

std::string withoutTemplates(std::string_view name) { return replaceTemplates(name, 0, ""); }

NameCache terminalNames(const reader::Trace &trace, bool full) {
  return {trace, [full](const Function &function) {
            return cli::terminalText(full ? function.name : shortenTemplates(function.name));
          }};
}

NameCache distinctNames(const reader::Trace &trace) {
  std::unordered_map<std::string_view, unsigned> byName;
  for (const Function &function : trace.functions())
    ++byName[function.name];
  std::unordered_map<std::string, unsigned> byText;
  for (const Function &function : trace.functions())
    if (byName[function.name] > 1) {
      ++byText[withParameters(function)];
      ++byText[withFile(function)];
    }
  return {trace,
          [byName = std::move(byName), byText = std::move(byText)](const Function &function) {
            if (byName.at(function.name) == 1)
              return function.name;
            for (const auto spell : {withParameters, withFile})
              if (std::string text = spell(function); byText.at(text) == 1)
                return text;
            // A destructor has several symbols, and two directories can have files of one name.
            return function.symbol == function.name || function.symbol.starts_with("_ZL")
                       ? fmt::format("{} ({})", function.name, function.file)
                       : fmt::format("{} ({})", function.name, function.symbol);
          }};
}

NameCache distinctTerminalNames(const reader::Trace &trace, bool full) {
  return {trace, [names = distinctNames(trace), full](const Function &function) mutable {
            return cli::terminalText(full ? names[function] : shortenTemplates(names[function]));
          }};
}

} // namespace weft::dump
