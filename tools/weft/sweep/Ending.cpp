#include "tools/weft/sweep/Ending.h"

#include <algorithm>
#include <sstream>

namespace weft::sweep {
namespace {

// From `start` to the end of the first line that has it and `part`, or nothing.
std::string findLine(const std::string &output, std::string_view start,
                     std::string_view part = "") {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);)
    if (const std::size_t at = line.find(start);
        at != line.npos && line.find(part, at) != line.npos)
      return line.substr(at);
  return "";
}

// A shell between the sweep and the program turns a signal into 128 and its number.
bool diedOfSignal(int status) {
  constexpr std::array Signals = {SIGSEGV, SIGABRT, SIGBUS,  SIGFPE,
                                  SIGILL,  SIGTRAP, SIGKILL, SIGSYS};
  return std::ranges::count(Signals, status - 128) != 0;
}

std::pair<Result, std::string> classify(const bisect::Outcome &outcome) {
  const std::string &output = outcome.output;
  std::string summary = findLine(output, "SUMMARY: ", "Sanitizer: ");
  summary.erase(0, summary.find(' ') + 1);
  const bool isLeak = summary.find(" leaked in ") != summary.npos;
  if (!summary.empty() && !isLeak)
    return {Result::Crashed, summary};
  // UndefinedBehaviorSanitizer prints no summary unless it is asked to.
  if (output.find(": runtime error: ") != output.npos)
    return {Result::Crashed, findLine(output, "runtime error: ")};
  if (outcome.timedOut)
    return {Result::Hung, outcome.ending()};
  if (diedOfSignal(outcome.status)) {
    const std::string uncaught = findLine(output, "terminat", "std::");
    return {Result::Crashed, uncaught.empty() ? outcome.ending() : uncaught};
  }
  if (isLeak)
    return {Result::Leaked, summary};
  return {outcome.succeeded() ? Result::Passed : Result::Failed, outcome.ending()};
}

} // namespace

Ending judge(const bisect::Outcome &outcome, const std::string &log) {
  auto [result, detail] = classify(outcome);
  constexpr std::string_view Death = "died of signal ";
  if (const std::size_t at = log.find(Death); at != log.npos && result != Result::Crashed) {
    result = Result::Crashed;
    const bisect::Outcome child{.status = 128 + std::stoi(log.substr(at + Death.size()))};
    detail = "one of its processes " + child.ending();
  }
  Ending ending{.result = result, .wasInjected = log.find("inject: call ") != log.npos};
  if (!ending.wasInjected)
    for (const char *start : {"weft: cannot advise ", "weft: inject: "})
      if (const std::string reason = findLine(outcome.output, start); !reason.empty()) {
        ending.wasRefused = true;
        detail = reason.substr(reason.find(' ') + 1);
      }
  detail.copy(ending.detail.data(), ending.detail.size() - 1);
  return ending;
}

} // namespace weft::sweep
