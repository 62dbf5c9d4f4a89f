// The user's project: what it compiles, and how to get it built with some functions optimised.
#pragma once

#include "common/abi/hosted/BisectFiles.h"
#include "tools/cli/Command.h"
#include "tools/weft/bisect/ObjectStore.h"
#include "tools/weft/bisect/Search.h"
#include "tools/weft/bisect/Shell.h"
#include "tools/weft/bisect/Timestamps.h"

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
  Project(std::string command, Paths folders, const Workspace &workspace, Shell &shell);

  // Compiles everything with nothing optimised, and so learns the candidates.
  void discover();
  // Starts afresh, and from now on weaves as the user's own options say.
  void discoverWoven();
  bool weaves() const { return weaves_; }
  // The second build: everything optimised. It learns what it takes to get each unit compiled
  // again, and leaves out of the search any for which nothing does, such as a configuration's probe.
  void buildOptimised();
  // Brings up to date the units that the setup treats differently from the last one.
  void build(const Setup &setup);
  // Compiles everything with nothing optimised, woven as the user's own options say.
  void buildWoven();
  // Runs the user's own build over all that the search compiled. What that does not compile again
  // stays among the leftovers.
  void restore();

  const std::vector<Candidate> &candidates() const { return candidates_; }
  Candidates everything() const;
  // Equal for setups that give the same build.
  std::string keyOf(Setup setup) const;
  // Changes when the code does.
  std::string digest() const;
  // From the last time that it was compiled.
  const Report &reportOf(std::size_t unit) const { return units_[unit].report; }
  // The source of a unit that has an object file but was left out of the search, or nothing.
  const std::string &leftOut() const { return leftOut_; }

  std::size_t builds = 0;
  std::size_t compilations = 0;

private:
  // What to make stale to get a unit compiled again; each takes in those before it. Under libtool,
  // say, no rule's target is the object.
  enum class Force { Objects, Source, Products };

  struct Unit {
    Report report;
    std::string digest;
    Paths objects;
    Force force = Force::Objects;
    std::string plan; // that its objects were compiled with
    bool inFocus = false;

    bool isReusable() const;
  };
  using Units = std::vector<std::size_t>;

  void discover(Staleness staleness);
  std::string storeKeyOf(const Unit &unit) const;
  std::vector<Plan> plansFor(const Setup &setup) const;
  Units writePlans(const Setup &setup);
  void forgetPlans(const Units &units);
  Units update(const Units &units);
  Units compile(const Units &units);
  Units reuseObjects(const Units &units);
  Units runBuild(const Staleness &staleness, bool woven = false);
  void checkBuild(const Outcome &outcome, const char *log) const;
  Units takeStock();
  Staleness stalenessOf(const Units &units) const;
  Staleness leftovers() const;
  std::vector<fs::file_time_type> programTimes() const;
  void listCandidates();
  [[noreturn]] void failToCompile(std::size_t unit) const;
  Units allUnits() const;

  std::string command_;
  Paths folders_;
  const Workspace &workspace_;
  Shell &shell_;
  Timestamps timestamps_;
  ObjectStore store_;
  std::vector<Unit> units_;
  std::map<std::string, std::size_t> unitNumbers_;
  std::vector<Candidate> candidates_;
  std::string leftOut_;
  // The binaries other than objects that the first build wrote, and the programs among them.
  Paths products_, programs_;
  bool weaves_ = false;
  bool inFirstBuild_ = false;
  bool knowsForces_ = false;
  // Set while the programs cannot be trusted to follow their objects.
  bool relinks_ = false;
};

} // namespace weft::bisect
