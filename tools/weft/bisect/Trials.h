// Builds a setup and runs the test on it. Verdicts are kept in a journal, from which an interrupted
// search resumes.
#pragma once

#include "tools/weft/bisect/Project.h"

namespace weft::bisect {

struct TestRules {
  std::string command;
  // A setup fails if any of this many runs fails.
  std::int64_t repeat = 1;
  // If not given, it follows from the time that the unoptimised build takes.
  std::optional<Seconds> timeout;
};

class Trials {
public:
  Trials(TestRules rules, Project &project, const Workspace &workspace, Shell &shell);

  // Makes the first two builds. Throws unless the test passes with nothing optimised and fails with
  // everything.
  void checkPremise();
  // Takes over the verdicts of an interrupted search, if it had the same commands and code.
  void openJournal(const std::string &buildCommand);
  // Does nothing to the journal of an earlier search that this one has not opened.
  void discardJournal() const;

  // `what` describes the setup for the progress line.
  Verdict test(const Setup &setup, const std::string &what);
  // Runs the test even if its verdict is known, and throws if it has changed.
  Verdict retest(const Setup &setup, const std::string &what);
  // Runs the test once on what is built now.
  Outcome runOnce(const Variables &variables = {});

  std::size_t runs = 0;

private:
  bool passesWoven();
  Verdict judge(const std::string &what);
  std::string lastRun() const;

  TestRules rules_;
  std::optional<Seconds> timeout_;
  Project &project_;
  const Workspace &workspace_;
  Shell &shell_;
  fs::path journal_; // once open
  std::map<std::string, Verdict> verdicts_;
  Outcome last_;
};

// "1 function", "2 functions"
std::string counted(std::size_t count, std::string_view noun);

} // namespace weft::bisect
