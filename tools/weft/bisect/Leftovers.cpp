#include "tools/weft/bisect/Leftovers.h"

#include <algorithm>
#include <tuple>

namespace weft::bisect {
namespace {

constexpr const char *ListFile = "leftovers";

} // namespace

std::vector<Report> readReports(const Workspace &workspace) {
  std::vector<Report> reports;
  std::error_code ifMissing;
  for (const fs::path &file : fs::directory_iterator(workspace / ReportsFolder, ifMissing))
    if (Report report = Report::parse(readFile(file)); !report.unit.empty())
      reports.push_back(std::move(report));
  std::ranges::sort(reports, {}, [](const Report &one) { return std::tie(one.source, one.unit); });
  return reports;
}

void noteLeftovers(const Workspace &workspace, const Staleness &leftovers) {
  std::string text;
  for (const fs::path &output : leftovers.outputs)
    text += recordText({"output", output});
  for (const fs::path &input : leftovers.inputs)
    text += recordText({"input", input});
  const fs::path draft = workspace / "draft";
  writeFile(draft, text);
  fs::rename(draft, workspace / ListFile);
}

void settleLeftovers(const Workspace &workspace) {
  Timestamps timestamps(workspace);
  Staleness leftovers;
  for (const Record &record : parseRecords(readFile(workspace / ListFile)))
    (record.front() == "input" ? leftovers.inputs : leftovers.outputs).insert(record.back());
  for (const Report &report : readReports(workspace))
    if (!leftovers.outputs.contains(report.output))
      leftovers.inputs.insert(report.source);
  if (!leftovers.outputs.empty() || !leftovers.inputs.empty())
    timestamps.makeStale(leftovers);
  timestamps.keep();
  fs::remove(workspace / ListFile);
  emptyFolder(workspace / ReportsFolder);
}

} // namespace weft::bisect
