#include "tools/weft/sweep/Findings.h"

#include "tools/cli/Text.h"
#include "tools/weft/bisect/Trials.h"

#include <algorithm>

#include <fmt/format.h>

namespace weft::sweep {
namespace {

using bisect::counted;
using cli::jsonString;

std::string placeOf(const Point &point) {
  if (point.caller.empty())
    return point.function;
  const std::string place = fmt::format("{} in {}", point.function, point.caller);
  return point.file.empty() ? place : fmt::format("{}, {}:{}", place, point.file, point.line);
}

std::string groupsOf(const Findings &findings) {
  // The runs of each outcome at each call site.
  std::map<std::tuple<Result, std::string, std::uint32_t, std::string>, std::vector<std::size_t>>
      groups;
  for (std::size_t run = 0; run < findings.endings.size(); ++run) {
    const Point &point = findings.survey.points[run];
    groups[{findings.endings[run].result, point.file, point.line, placeOf(point)}].push_back(run);
  }
  std::string text;
  for (const auto &[key, runs] : groups) {
    const Ending &first = findings.endings[runs.front()];
    text += fmt::format("{:8} {} ({}): {}\n{:8} {}\n", first.name(),
                        cli::terminalText(std::get<3>(key)), counted(runs.size(), "run"),
                        cli::terminalText(first.detail.data()), "",
                        cli::terminalText(findings.commands[runs.front()]));
  }
  return text;
}

std::string totalsOf(const std::vector<Ending> &endings) {
  std::vector<std::string> counts;
  for (std::size_t result = 0; result < ResultNames.size(); ++result)
    if (const auto count =
            std::ranges::count(endings, static_cast<Result>(result), &Ending::result))
      counts.push_back(fmt::format("{} {}", count, ResultNames[result]));
  return fmt::format("\n{}: {}\n", counted(endings.size(), "run"), fmt::join(counts, ", "));
}

std::string gapsOf(const Findings &findings) {
  const Survey &survey = findings.survey;
  std::string text;
  if (const std::uint64_t count = survey.unreachedAllocations.value_or(0))
    text += fmt::format("{} could not be reached: unwoven code, or a function that --fail does not "
                        "select, made {}\n",
                        counted(count, "allocation"), count == 1 ? "it" : "them");
  else if (survey.unreachedAllocations)
    text += "Every allocation was within reach\n";
  if (!survey.infallible.empty())
    text += fmt::format("No way is known to fail {}; give one with --with\n",
                        cli::terminalText(fmt::format("{}", fmt::join(survey.infallible, ", "))));
  if (findings.missedPoints != 0)
    text += fmt::format("{} could not be failed, since the command's calls vary from run to run\n",
                        counted(findings.missedPoints, "point"));
  if (std::ranges::none_of(survey.points, &Point::isExactLine))
    text += "Lines are those of the callers' definitions; compile with -g for those of the calls\n";
  return text;
}

} // namespace

void dropMissedPoints(Findings &findings) {
  for (auto run = std::ssize(findings.endings); run-- > 0;) {
    if (findings.endings[run].wasInjected)
      continue;
    findings.endings.erase(findings.endings.begin() + run);
    findings.commands.erase(findings.commands.begin() + run);
    findings.survey.points.erase(findings.survey.points.begin() + run);
    ++findings.missedPoints;
  }
}

std::string asText(const Findings &findings) {
  return groupsOf(findings) + totalsOf(findings.endings) + gapsOf(findings);
}

std::string asJson(const Findings &findings) {
  const Survey &survey = findings.survey;
  std::vector<std::string> runs, infallible;
  for (std::size_t run = 0; run < survey.points.size(); ++run) {
    const Point &point = survey.points[run];
    const Ending &ending = findings.endings[run];
    runs.push_back(fmt::format(
        R"({{"function": {}, "caller": {}, "file": {}, "line": {}, "outcome": "{}", )"
        R"("detail": {}, "reproduce": {}}})",
        jsonString(point.function), jsonString(point.caller), jsonString(point.file), point.line,
        ending.name(), jsonString(ending.detail.data()), jsonString(findings.commands[run])));
  }
  std::ranges::transform(survey.infallible, std::back_inserter(infallible), jsonString);
  return fmt::format("{{\"runs\": [\n  {}],\n \"unreached_allocations\": {}, \"missed_points\": "
                     "{}, \"infallible\": [{}]}}\n",
                     fmt::join(runs, ",\n  "),
                     survey.unreachedAllocations ? std::to_string(*survey.unreachedAllocations)
                                                 : "null",
                     findings.missedPoints, fmt::join(infallible, ", "));
}

} // namespace weft::sweep
