// The user's project: what it compiles, and how to get it built with some functions optimised.
#pragma once

#include "common/hosted/BisectFiles.h"
#include "tools/cli/Command.h"
#include "tools/weft/bisect/Search.h"
#include "tools/weft/bisect/Shell.h"
#include "tools/weft/bisect/Timestamps.h"

#include <set>

namespace weft::bisect {

class BuildFailure : public cli::Failure {
public:
  using cli::Failure::Failure;
};

struct Candidate {
  CompiledFunction function;
  std::vector<std::size_t> units; // those that hold a copy
};

// One way to build the project.
struct Setup {
  Candidates optimised, focus;
  Experiment experiment;
  // By unit. Only the unit in `capturedUnit` is asked for a capture.
  std::map<std::size_t, std::uint64_t> stepLimits;
  std::size_t capturedUnit = 0;
};

class Project {
public:
  // `folders` hold the build's outputs.
  Project(std::string command, std::vector<fs::path> folders, const Workspace &workspace,
          Shell &shell);

  // Compiles everything with nothing optimised, and so learns the candidates.
  void discover();
  // The second build: everything optimised. It leaves out of the search any unit that it does not
  // compile again, such as a probe from a first configuration.
  void buildOptimised();
  // Compiles the units that the setup treats differently from the last one.
  void build(const Setup &setup);
  // Compiles everything with nothing optimised, woven as the user's own options say.
  void buildWoven();
  // Runs the user's own build over all that the search compiled. If that fails or is interrupted,
  // those files are left looking out of date.
  void restore();

  const std::vector<Candidate> &candidates() const { return candidates_; }
  Candidates everything() const;
  // Equal for setups that give the same build.
  std::string keyOf(const Setup &setup) const;
  // Changes when the code does.
  std::string digest() const;
  // From the last time that it was compiled.
  const Report &reportOf(std::size_t unit) const { return units_[unit].report; }
  // The source of a unit that was left out of the search, or nothing.
  const std::string &leftOut() const { return leftOut_; }

  std::size_t builds = 0;
  std::size_t compilations = 0;

private:
  struct Unit {
    Report report;
    std::string digest;
    std::set<fs::path> objects;
    // Some compilation of it leaves no object file that can be backdated.
    bool needsTouch = false;
    std::string plan; // that its objects were compiled with
  };
  using Units = std::vector<std::size_t>;
  // What it takes to get a unit compiled again. Under libtool, say, no rule's target is the object.
  enum class Force { Objects, Sources, AllBinaries };

  std::vector<std::string> plansFor(const Setup &setup) const;
  Units writePlans(const Setup &setup);
  void forgetPlans(const Units &units);
  void markStale(const Units &units, bool allBinaries);
  Units compile(const Units &units, bool allBinaries, bool woven = false);
  std::set<std::size_t> readReports();
  void checkBuild(const Outcome &outcome, const char *log) const;
  void listCandidates();
  Units allUnits() const;

  std::string command_;
  std::vector<fs::path> folders_;
  const Workspace &workspace_;
  Shell &shell_;
  Timestamps timestamps_;
  std::vector<Unit> units_;
  std::map<std::string, std::size_t> unitNumbers_;
  std::vector<Candidate> candidates_;
  std::string leftOut_;
  Force force_ = Force::Objects;
};

} // namespace weft::bisect
