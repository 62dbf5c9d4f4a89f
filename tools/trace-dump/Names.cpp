#include "tools/trace-dump/Names.h"

#include "tools/cli/Text.h"
#include "tools/reader/TextMap.h"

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

// The compiler makes several functions of one destructor or coroutine.
std::string_view jobOf(const Function &function) {
  if (function.symbol.ends_with(".resume"))
    return " (resumption)";
  const bool isDeleting =
      function.symbol.ends_with("D0Ev") && function.name.find('~') != std::string_view::npos;
  return isDeleting ? " (deleting)" : "";
}

// What may follow a name, from the easiest to read to the most exact.
using Ending = std::string (*)(const Function &);
constexpr Ending Endings[] = {
    [](const Function &function) { return std::string(function.parameters); },
    [](const Function &function) {
      return fmt::format(" ({}:{})", baseName(function.file), function.line);
    },
    [](const Function &function) { return fmt::format(" ({})", function.file); },
    // A constructor that delegates, or that has virtual bases, has a body for whole objects and one for bases.
    [](const Function &function) {
      const auto has = [&](const char *code) {
        return function.symbol.find(code) != std::string_view::npos;
      };
      return fmt::format("{} ({})", function.parameters,
                         has("C1E") || has("C1I") || has("D1E") ? "complete" : "base");
    }};

class DistinctNames {
public:
  explicit DistinctNames(const reader::Trace &trace) : namesakes_(trace.functions().size()) {
    reader::TextMap firsts;
    for (const Function &function : trace.functions())
      if (const std::uint32_t first =
              firsts.add(reader::hashOf(function.name), jobOf(function).size(), function.index);
          first != function.index)
        namesakes_[first] = namesakes_[function.index] = true;
    for (const Function &function : trace.functions())
      if (namesakes_[function.index])
        for (const Ending ending : Endings)
          if (const std::uint64_t hash = reader::hashOf(spell(function, ending));
              firsts.add(hash, UINT64_MAX, function.index) != function.index)
            repeated_.add(hash, 0, 0);
  }

  std::string operator()(const Function &function) const {
    if (!namesakes_[function.index])
      return std::string(function.name).append(jobOf(function));
    for (const Ending ending : Endings)
      if (std::string text = spell(function, ending); !repeated_.find(reader::hashOf(text)))
        return text;
    return fmt::format("{} ({})", function.name, function.symbol);
  }

private:
  static std::string spell(const Function &function, Ending ending) {
    return std::string(function.name).append(ending(function)).append(jobOf(function));
  }

  reader::TextMap repeated_;
  std::vector<bool> namesakes_;
};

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
            return cli::terminalText(full ? std::string(function.name)
                                          : shortenTemplates(function.name));
          }};
}

NameCache distinctNames(const reader::Trace &trace) {
  return {trace, [names = std::make_shared<DistinctNames>(trace)](const Function &function) {
            return (*names)(function);
          }};
}

NameCache distinctTerminalNames(const reader::Trace &trace, bool full) {
  return {trace, [names = distinctNames(trace), full](const Function &function) mutable {
            return cli::terminalText(full ? names[function] : shortenTemplates(names[function]));
          }};
}

} // namespace weft::dump
