#include "tools/weft/bisect/Trials.h"

#include <algorithm>

#include <fmt/core.h>

namespace weft::bisect {
namespace {

// As for `git bisect run`.
constexpr int CannotTellStatus = 125;

const char *wordFor(Verdict verdict) {
  return verdict == Verdict::Pass ? "passes" : verdict == Verdict::Fail ? "fails" : "cannot tell";
}

} // namespace

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Trials::Trials(TestRules rules, Project &project, const Workspace &workspace, Shell &shell)
    : rules_(std::move(rules)), timeout_(rules_.timeout), project_(project), workspace_(workspace),
      shell_(shell) {}

// Weaving changes what the optimiser sees, so it is on only for a test that needs it, as mocks do.
bool Trials::passesWoven() {
  say("Building woven, in case the test needs that");
  try {
    project_.discoverWoven();
  } catch (const BuildFailure &) {
    // A build that only loads the plugin does not link the runtime.
    return false;
  }
  return judge("woven, with nothing optimised") == Verdict::Pass;
}

// The unoptimised build comes first: the other may loop for ever, and this one says how long to wait.
void Trials::checkPremise() {
  say("Building with nothing optimised");
  project_.discover();
  if (judge("nothing optimised") != Verdict::Pass) {
    const std::string unwoven = lastRun();
    if (!passesWoven())
      throw cli::Failure(fmt::format(
          "the test must pass with nothing optimised, but it {}; check it on an -O0 build",
          unwoven));
  }
  timeout_ = rules_.timeout.value_or(10 * last_.duration + Seconds(10));

  say("Building with everything optimised");
  project_.buildOptimised();
  const Verdict verdict = judge("everything optimised");
  if (verdict == Verdict::CannotTell)
    throw cli::Failure("the test must fail with everything optimised, but it " + lastRun());
  if (verdict == Verdict::Pass && !project_.leftOut().empty())
    throw cli::Failure(fmt::format("the test passes with everything optimised, but the build did "
                                   "not compile {} again; give --build a command that cleans first",
                                   project_.leftOut()));
  if (verdict == Verdict::Pass && project_.weaves())
    throw cli::Failure("the test needs weaving, and then passes with everything optimised; it must "
                       "exit with an error on the faulty build, woven as it is");
  if (verdict == Verdict::Pass)
    throw cli::Failure("the test passes with everything optimised; it must exit with an error on "
                       "the faulty build, and if it does so only at times, add --repeat");
  verdicts_[project_.keyOf({})] = Verdict::Pass;
  verdicts_[project_.keyOf({.optimised = project_.everything()})] = Verdict::Fail;
}

void Trials::openJournal(const std::string &buildCommand) {
  const Record identity = {buildCommand, rules_.command, std::to_string(rules_.repeat),
                           std::to_string(rules_.timeout.value_or(Seconds()).count()),
                           project_.digest()};
  journal_ = workspace_ / "journal";
  const std::vector<Record> records = parseRecords(readFile(journal_));
  std::string kept = recordText(identity);
  if (records.size() > 1 && records.front() == identity) {
    say("Resuming an interrupted search");
    for (const Record &record : records)
      for (const Verdict verdict : {Verdict::Pass, Verdict::Fail, Verdict::CannotTell})
        if (record.size() == 2 && record[1] == wordFor(verdict) &&
            verdicts_.emplace(record[0], verdict).second)
          kept += recordText(record);
  }
  writeFile(journal_, kept);
}

void Trials::discardJournal() const {
  if (!journal_.empty())
    fs::remove(journal_);
}

Verdict Trials::test(const Setup &setup, const std::string &what) {
  const auto known = verdicts_.find(project_.keyOf(setup));
  return known != verdicts_.end() ? known->second : retest(setup, what);
}

Verdict Trials::retest(const Setup &setup, const std::string &what) {
  try {
    project_.build(setup);
  } catch (const BuildFailure &) {
    // An experiment gives LLVM a pipeline that it never runs by itself, and may not survive.
    if (setup.focus.empty())
      throw;
    say(what + ": does not build");
    return Verdict::CannotTell;
  }
  const Verdict verdict = judge(what);
  const auto [known, isNew] = verdicts_.emplace(project_.keyOf(setup), verdict);
  if (isNew)
    appendToFile(journal_, recordText({known->first, wordFor(verdict)}));
  if (known->second != verdict && known->second != Verdict::CannotTell &&
      verdict != Verdict::CannotTell)
    throw cli::Failure(fmt::format("the test both passed and failed on the same build ({}); if the "
                                   "fault shows only at times, try --repeat {}, and if the build "
                                   "may miss a change, give --build a command that cleans first",
                                   what, rules_.repeat * 5));
  return verdict;
}

Outcome Trials::runOnce(const Variables &variables) {
  ++runs;
  last_ = shell_.run(rules_.command, variables, timeout_);
  workspace_.checkIntact("test");
  writeFile(workspace_ / "test.log", last_.output);
  return last_;
}

Verdict Trials::judge(const std::string &what) {
  Verdict verdict = Verdict::CannotTell;
  for (std::int64_t run = 0; run < rules_.repeat && verdict != Verdict::Fail; ++run)
    if (const Outcome outcome = runOnce(); outcome.status != CannotTellStatus)
      verdict = outcome.succeeded() ? Verdict::Pass : Verdict::Fail;
  say(fmt::format("[{:3}] {}: {}{}", runs, what, wordFor(verdict),
                  verdict == Verdict::Fail ? " (" + last_.ending() + ")" : ""));
  return verdict;
}

std::string Trials::lastRun() const {
  const std::string complaint = last_.complaint();
  if (complaint.empty())
    return last_.ending();
  return fmt::format("{}: {} (see {})", last_.ending(), complaint,
                     shortPath(workspace_ / "test.log"));
}

} // namespace weft::bisect
