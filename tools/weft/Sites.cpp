// `weft sites`: lists what was woven into a binary, and how.
#include "common/pointcut/Syntax.h"
#include "common/pointcut/UnmatchedTerms.h"
#include "tools/cli/Text.h"
#include "tools/weft/Commands.h"
#include "tools/weft/WovenBinary.h"

#include <fmt/format.h>

#include <filesystem>
#include <unordered_set>

namespace weft {
namespace {

struct Settings {
  std::string binary;
  std::vector<std::string> pointcut;
  std::string format = "text";
};

struct Row {
  const StoredSite *site;
  bool hasUnwovenCopy;
};

std::string_view kindOf(const FunctionFacts &facts) {
  if (facts.is(CallJoinPoint))
    return "call";
  return facts.is(Light) ? "light" : "exact";
}

std::string_view gateOf(const StoredSite &site) { return site.isPatched ? "patch" : "branch"; }

// Sites that are equal in all of this are one function to the user.
int compare(const Row &left, const Row &right) {
  const FunctionFacts &first = left.site->facts;
  const FunctionFacts &second = right.site->facts;
  for (const auto text : {&FunctionFacts::name, &FunctionFacts::parameters, &FunctionFacts::symbol})
    if (const int order = std::strcmp(first.*text, second.*text))
      return order;
  if (const int order = kindOf(first).compare(kindOf(second)))
    return order;
  return std::strcmp(first.is(LocalSymbol) ? first.file : "",
                     second.is(LocalSymbol) ? second.file : "");
}

void sortAndMerge(std::vector<Row> &rows) {
  std::ranges::sort(rows,
                    [](const Row &left, const Row &right) { return compare(left, right) < 0; });
  const auto repeats = std::ranges::unique(
      rows, [](const Row &left, const Row &right) { return compare(left, right) == 0; });
  rows.erase(repeats.begin(), repeats.end());
}

std::vector<Row> wovenFunctions(const WovenBinary &binary) {
  std::unordered_set<std::string_view> unwoven;
  for (const StoredSite &site : binary.sites())
    if (site.facts.is(UnwovenCopy))
      unwoven.insert(site.facts.symbol);
  std::vector<Row> rows;
  for (const StoredSite &site : binary.sites())
    if (!site.facts.is(UnwovenCopy))
      rows.push_back({&site, !unwoven.empty() && unwoven.contains(site.facts.symbol)});
  return rows;
}

// Also reports the terms that match nothing.
void keepSelected(std::vector<Row> &rows, const Pointcut &pointcut, const std::string &path,
                  bool isProgram) {
  const std::string absolute = std::filesystem::absolute(path).lexically_normal();
  const auto subjectOf = [&](const Row &row) {
    return Subject{.function = row.site->facts, .binary = absolute.c_str(), .inProgram = isProgram};
  };
  std::vector<Row> selected;
  for (const Row &row : rows)
    if (pointcut.matchesAndTracks(subjectOf(row)))
      selected.push_back(row);

  UnmatchedTerms unmatched(pointcut);
  for (const Row &row : rows)
    unmatched.consider(subjectOf(row));
  for (std::size_t index = 0; index < unmatched.size(); ++index) {
    Message message;
    unmatched.describe(index, message);
    fmt::print(stderr, "weft: {}\n", cli::terminalText(message.text()));
  }
  if (selected.empty())
    fmt::print(stderr, "weft: {}\n",
               unmatched.size() == 0 ? "the pointcut leaves none of the functions selected"
                                     : "only this file is listed, not the libraries that it loads");
  rows = std::move(selected);
}

void printText(const Row &row) {
  const FunctionFacts &facts = row.site->facts;
  std::string text = fmt::format("{}{}", facts.name, facts.parameters);
  if (*facts.file != '\0')
    text += fmt::format("  {}", facts.file);
  if (*facts.file != '\0' && facts.line != 0)
    text += fmt::format(":{}", facts.line);
  fmt::print("{:<5}  {:<6}  {}{}{}\n", kindOf(facts), gateOf(*row.site), cli::terminalText(text),
             facts.is(NameOnly) ? "  [no source facts]" : "",
             row.hasUnwovenCopy ? "  [also has an unwoven copy]" : "");
}

std::string jsonList(std::string_view list) {
  std::string text;
  while (!list.empty())
    text += (text.empty() ? "" : ", ") + cli::jsonString(syntax::takeEntry(list));
  return "[" + text + "]";
}

void printJson(const std::vector<Row> &rows) {
  using cli::jsonString;
  fmt::print("{{\"sites\": [");
  for (const Row &row : rows) {
    const FunctionFacts &facts = row.site->facts;
    fmt::print(R"({}{{"name": {}, "parameters": {}, "symbol": {}, "kind": "{}", "gate": "{}", )"
               R"("file": {}, "line": {}, "module": {}, "namespace": {}, "classes": {}, )"
               R"("tags": {}, "source_facts": {}, "unwoven_copy": {}}})",
               &row == rows.data() ? "\n " : ",\n ", jsonString(facts.name),
               jsonString(facts.parameters), jsonString(facts.symbol), kindOf(facts),
               gateOf(*row.site), jsonString(facts.file), facts.line, jsonString(facts.module),
               jsonString(facts.namespaceName), jsonList(facts.classes), jsonList(facts.tags),
               !facts.is(NameOnly), row.hasUnwovenCopy);
  }
  fmt::print("]}}\n");
}

int listSites(const Settings &settings) {
  Pointcut pointcut;
  for (const std::string &text : settings.pointcut)
    if (Message error; !pointcut.parse(text, {}, error))
      throw cli::Failure(error.text());

  const WovenBinary binary(settings.binary);
  std::vector<Row> rows = wovenFunctions(binary);
  if (rows.empty())
    throw cli::Failure(
        fmt::format("{} is not woven; build it with weft-cc or weft-c++, and a scope "
                    "that selects some of its functions",
                    settings.binary));
  if (!pointcut.empty())
    keepSelected(rows, pointcut, settings.binary, binary.isProgram());
  sortAndMerge(rows);

  if (settings.format == "json")
    printJson(rows);
  else
    std::ranges::for_each(rows, printText);
  if (std::fflush(stdout) != 0)
    throw cli::Failure(fmt::format("cannot write the list: {}", std::strerror(errno)));
  return rows.empty() ? 1 : 0;
}

} // namespace

cli::Command sitesCommand() {
  const auto settings = std::make_shared<Settings>();
  return {.name = "sites",
          .summary = "List the functions that are woven into a binary, and how",
          .examples = "  weft sites ./shop\n"
                      "  weft sites ./shop 'class:shop::Store+,-*::price'",
          .options = {{"--format", &settings->format, "How to print them", {"text", "json"}},
                      {.names = "BINARY",
                       .value = &settings->binary,
                       .help = "An executable or a shared library, stripped or not",
                       .required = true},
                      {"POINTCUT", &settings->pointcut,
                       "Which to list; put -- before one that starts with an exclusion"}},
          .run = [settings] { return listSites(*settings); }};
}

} // namespace weft
