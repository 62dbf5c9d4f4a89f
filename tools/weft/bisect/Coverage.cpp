#include "tools/weft/bisect/Coverage.h"

#include "tools/cli/Text.h"
#include "tools/weft/bisect/Diagnosis.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace weft::bisect {

std::set<std::string> symbolsInTraces(const fs::path &traces, const Workspace &workspace,
                                      Shell &shell) {
  const fs::path report = workspace / "ran.json";
  const fs::path viewer = fs::read_symlink("/proc/self/exe").replace_filename("trace-dump");
  const Outcome outcome = shell.run(
      fmt::format("{} report --format=json {} >{}", cli::shellWord(viewer.string()),
                  cli::shellWord(fs::absolute(traces).string()), cli::shellWord(report.string())));
  if (!outcome.succeeded())
    throw cli::Failure(outcome.complaint());
  std::set<std::string> symbols;
  const nlohmann::json parsed = nlohmann::json::parse(readFile(report));
  for (const nlohmann::json &function : parsed.at("functions"))
    symbols.insert(function.at("symbol").get<std::string>());
  fs::remove(report);
  return symbols;
}

std::set<std::string> symbolsInPassingRun(Project &project, Trials &trials,
                                          const Workspace &workspace, Shell &shell) {
  say("Building woven, to see which functions run");
  project.buildWoven();
  const fs::path traces = workspace / "traces";
  emptyFolder(traces);
  trials.runOnce({{"WEFT", "trace:dir=" + pointcutWord(traces.string())}});
  std::set<std::string> symbols;
  if (!fs::is_empty(traces))
    symbols = symbolsInTraces(traces, workspace, shell);
  fs::remove_all(traces);
  if (symbols.empty())
    throw cli::Failure("the test recorded no calls; --ran needs a build that weaves and links the "
                       "runtime, as weft-cc and weft-c++ do");
  return symbols;
}

} // namespace weft::bisect
