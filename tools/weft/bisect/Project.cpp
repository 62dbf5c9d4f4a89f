#include "tools/weft/bisect/Project.h"

#include "common/abi/CompileOptions.h"
#include "tools/weft/bisect/Leftovers.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace weft::bisect {
namespace {

std::vector<std::size_t> numbersBelow(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::string hashOf(const std::string &text) {
  return fmt::format("{:x}", std::hash<std::string>()(text));
}

} // namespace

Project::Project(std::string command, Paths folders, const Workspace &workspace, Shell &shell)
    : command_(std::move(command)), folders_(std::move(folders)), workspace_(workspace),
      shell_(shell), timestamps_(workspace), store_(workspace / "objects") {
  settleLeftovers(workspace);
  emptyFolder(workspace / PlansFolder);
}

Candidates Project::everything() const { return numbersBelow(candidates_.size()); }
Project::Units Project::allUnits() const { return numbersBelow(units_.size()); }

void Project::discover() { discover({}); }

void Project::discoverWoven() {
  weaves_ = true;
  discover(leftovers());
}

void Project::discover(Staleness staleness) {
  staleness.outputs.merge(binariesIn(folders_));
  inFirstBuild_ = true;
  const Units compiled = runBuild(staleness);
  // Weaving can change what identifies a unit.
  for (const std::size_t unit : without(allUnits(), compiled))
    units_[unit].report.functions.clear();
  candidates_.clear();
  if (units_.empty())
    throw cli::Failure(
        "the build compiled nothing with Weft's plugin; compile with weft-cc, weft-c++ or "
        "-fpass-plugin=weft.so, and if its object files are outside this folder, add --tree");
  listCandidates();
  if (candidates_.empty())
    throw cli::Failure("the build optimises no function; give it the -O flag with which it fails");
}

// Copies of an inline function are one candidate, as are those of a static function in a header.
void Project::listCandidates() {
  std::map<std::pair<std::string, std::string>, std::size_t> numbers;
  for (const std::size_t unit : allUnits()) {
    for (CompiledFunction &function : std::exchange(units_[unit].report.functions, {})) {
      const auto [entry, isNew] = numbers.try_emplace(
          {function.symbol, function.isInline ? "" : function.file}, candidates_.size());
      if (isNew)
        candidates_.push_back({std::move(function), {}});
      candidates_[entry->second].units.push_back(unit);
    }
  }
}

void Project::buildOptimised() {
  writePlans({.optimised = everything()});
  relinks_ = true;
  const Units missed = update(allUnits());
  relinks_ = false;
  for (const std::size_t number : missed) {
    Unit &unit = units_[number];
    fs::remove(workspace_ / PlansFolder / unit.report.unit);
    unit.plan = Plan().text();
    unit.force = Force::Objects;
    if (std::ranges::any_of(unit.objects, [](const fs::path &file) { return fs::exists(file); }))
      leftOut_ = shortPath(unit.report.source);
  }
  knowsForces_ = true;
  noteLeftovers(workspace_, leftovers());
  for (Candidate &candidate : candidates_)
    std::erase_if(candidate.units,
                  [&](std::size_t unit) { return std::ranges::binary_search(missed, unit); });
  std::erase_if(candidates_, [](const Candidate &candidate) { return candidate.units.empty(); });
  if (candidates_.empty())
    failToCompile(missed.front());
}

void Project::build(const Setup &setup) {
  const Units changed = writePlans(setup);
  if (changed.empty())
    return;
  const std::vector<fs::file_time_type> linked = programTimes();
  if (const Units missed = update(changed); !missed.empty())
    failToCompile(missed.front());
  // A Makefile often omits that a program depends on a library. The test would run the old code.
  if (!programs_.empty() && programTimes() == linked && !std::exchange(relinks_, true))
    compile({});
}

void Project::failToCompile(std::size_t unit) const {
  throw cli::Failure(fmt::format(
      "the build did not compile {} again, or the file has changed; leave the sources alone "
      "during a search, or give --build a command that cleans first",
      shortPath(units_[unit].report.source)));
}

void Project::buildWoven() {
  writePlans({});
  for (const Candidate &candidate : candidates_)
    forgetPlans(candidate.units);
  runBuild(leftovers(), /*woven=*/true);
}

// No plan is empty, so the next build compiles these units again.
void Project::forgetPlans(const Units &units) {
  for (const std::size_t unit : units)
    units_[unit].plan.clear();
}

void Project::restore() {
  // An interrupted build has left its reports unread.
  takeStock();
  timestamps_.undo();
  store_.close();
  if (units_.empty())
    return;
  say("Rebuilding the project as it was");
  timestamps_.makeStale(leftovers());
  ++builds;
  const Outcome outcome = shell_.run(command_);
  workspace_.checkIntact("build");
  checkBuild(outcome, "restore.log");
  Staleness missed;
  for (const Unit &unit : units_)
    for (const fs::path &object : unit.objects)
      if (Timestamps::isBackdated(object))
        missed.outputs.insert(object);
  timestamps_.undo();
  noteLeftovers(workspace_, missed);
  if (!missed.outputs.empty())
    say(fmt::format("weft: {} is still as the search compiled it; clean and build again",
                    shortPath(*missed.outputs.begin())));
}

std::vector<Plan> Project::plansFor(const Setup &setup) const {
  std::vector<Plan> plans(units_.size());
  Candidates optimised = setup.optimised;
  std::ranges::sort(optimised);
  for (const std::size_t number : optimised)
    for (const std::size_t unit : candidates_[number].units)
      plans[unit].optimised.push_back(candidates_[number].function.symbol);
  for (const std::size_t number : setup.focus) {
    for (const std::size_t unit : candidates_[number].units) {
      plans[unit].focus.push_back(candidates_[number].function.symbol);
      plans[unit].experiment = setup.experiment;
      if (unit != setup.capturedUnit)
        plans[unit].experiment.captureFolder = plans[unit].experiment.capturePass = "";
    }
  }
  for (const auto &[unit, limit] : setup.stepLimits)
    plans[unit].stepLimit = limit;
  return plans;
}

std::string Project::keyOf(Setup setup) const {
  // A capture changes no code.
  setup.experiment.captureFolder = setup.experiment.capturePass = "";
  const std::string idle = Plan().text();
  std::string all;
  const std::vector<Plan> plans = plansFor(setup);
  for (const std::size_t unit : allUnits())
    if (const std::string plan = plans[unit].text(); plan != idle)
      all += units_[unit].report.unit + plan;
  return hashOf(all);
}

std::string Project::digest() const {
  std::set<std::size_t> searched;
  for (const Candidate &candidate : candidates_)
    searched.insert(candidate.units.begin(), candidate.units.end());
  std::string all;
  for (const std::size_t unit : searched)
    all += units_[unit].digest;
  return hashOf(all);
}

// Returns the units whose plans have changed.
Project::Units Project::writePlans(const Setup &setup) {
  const std::vector<Plan> plans = plansFor(setup);
  Units changed;
  for (const std::size_t number : allUnits()) {
    Unit &unit = units_[number];
    std::string plan = plans[number].text();
    if (unit.plan == plan)
      continue;
    unit.plan = std::move(plan);
    unit.inFocus = !plans[number].focus.empty();
    writeFile(workspace_ / PlansFolder / unit.report.unit, unit.plan);
    changed.push_back(number);
  }
  return changed;
}

// Returns those of the units that nothing gets the build to compile.
Project::Units Project::update(const Units &units) {
  Units missed = compile(units);
  for (const Force force : {Force::Source, Force::Products}) {
    bool raised = false;
    for (const std::size_t unit : missed)
      raised |= std::exchange(units_[unit].force, std::max(units_[unit].force, force)) < force;
    if (raised)
      missed = compile(missed);
  }
  return missed;
}

// Runs the build once, and returns those of the units that are not up to date after it.
Project::Units Project::compile(const Units &units) {
  const Units reused = reuseObjects(units);
  const Units wanted = without(units, reused);
  Staleness staleness = stalenessOf(wanted);
  if (relinks_)
    staleness.outputs.insert(programs_.begin(), programs_.end());
  try {
    const Units compiled = runBuild(staleness);
    // Ninja, and a command that cleans first, accept no object that they did not make.
    if (!reused.empty() && std::ranges::includes(compiled, reused))
      store_.close();
    return without(wanted, compiled);
  } catch (const BuildFailure &) {
    forgetPlans(units);
    throw;
  }
}

// Only an object that is a rule's target will do, and a unit in focus has to report.
bool Project::Unit::isReusable() const {
  return force == Force::Objects && !inFocus && !plan.empty();
}

std::string Project::storeKeyOf(const Unit &unit) const {
  return unit.report.unit + unit.plan + (weaves_ ? "woven" : "");
}

// Returns the units that now have the objects which an earlier build made from the same plan.
Project::Units Project::reuseObjects(const Units &units) {
  Units reused = units;
  std::erase_if(reused, [&](std::size_t number) { return !units_[number].isReusable(); });
  // The objects must look newer than the programs.
  if (!reused.empty())
    timestamps_.waitForNextTick();
  std::erase_if(reused, [&](std::size_t number) {
    const Unit &unit = units_[number];
    return !store_.putBack(unit.objects, storeKeyOf(unit));
  });
  return reused;
}

// Returns the units that were compiled.
Project::Units Project::runBuild(const Staleness &staleness, bool woven) {
  // A compiler cache knows nothing of the plans, and must neither answer nor learn from them.
  Variables variables = {{compileOption(CompileKey::Bisect).variable, workspace_.folder()},
                         {"CCACHE_DISABLE", "1"}};
  if (!woven && !weaves_)
    variables[compileOption(CompileKey::Weave).variable] = "off";
  timestamps_.makeStale(staleness);
  ++builds;
  const Outcome outcome = shell_.run(command_, variables);
  workspace_.checkIntact("build");
  Units compiled = takeStock();
  std::erase_if(compiled, [&](std::size_t unit) {
    return std::ranges::any_of(units_[unit].objects, Timestamps::isBackdated);
  });
  timestamps_.undo();
  checkBuild(outcome, "build.log");
  for (const std::size_t number : compiled)
    if (const Unit &unit = units_[number]; unit.isReusable() && !woven)
      store_.keep(unit.objects, storeKeyOf(unit));
  return compiled;
}

void Project::checkBuild(const Outcome &outcome, const char *log) const {
  writeFile(workspace_ / log, outcome.output);
  if (!outcome.succeeded())
    throw BuildFailure(fmt::format("the build {}: {} (see {})", outcome.ending(),
                                   outcome.complaint(), shortPath(workspace_ / log)));
}

// Learns what the last build wrote, before the times are given back. Returns its units in order.
Project::Units Project::takeStock() {
  const auto isWritten = [](const fs::path &file) {
    return fs::is_regular_file(file) && !Timestamps::isBackdated(file);
  };
  if (std::exchange(inFirstBuild_, false)) {
    products_ = binariesIn(folders_);
    std::erase_if(products_, [&](const auto &file) { return isObject(file) || !isWritten(file); });
    std::ranges::copy_if(products_, std::inserter(programs_, programs_.end()), isProgram);
  }

  std::set<std::size_t> compiled;
  for (Report &report : readReports(workspace_)) {
    const auto [entry, isNew] = unitNumbers_.try_emplace(report.unit, units_.size());
    if (isNew)
      units_.push_back({.digest = report.digest, .plan = Plan().text()});
    Unit &unit = units_[entry->second];
    if (isWritten(report.output))
      unit.objects.insert(report.output);
    else
      unit.force = std::max(unit.force, Force::Source);
    unit.report = std::move(report);
    compiled.insert(entry->second);
    ++compilations;
  }
  noteLeftovers(workspace_, leftovers());
  emptyFolder(workspace_ / ReportsFolder);
  return {compiled.begin(), compiled.end()};
}

Staleness Project::stalenessOf(const Units &units) const {
  Staleness staleness;
  Force most = Force::Objects;
  for (const std::size_t number : units) {
    const Unit &unit = units_[number];
    staleness.outputs.insert(unit.objects.begin(), unit.objects.end());
    if (unit.force >= Force::Source)
      staleness.inputs.insert(unit.report.source);
    most = std::max(most, unit.force);
  }
  if (most == Force::Products)
    staleness.outputs.insert(products_.begin(), products_.end());
  return staleness;
}

// Makes a build redo all that the search has built.
Staleness Project::leftovers() const {
  Staleness staleness = stalenessOf(allUnits());
  staleness.outputs.insert(products_.begin(), products_.end());
  if (!knowsForces_)
    for (const Unit &unit : units_)
      staleness.inputs.insert(unit.report.source);
  return staleness;
}

std::vector<fs::file_time_type> Project::programTimes() const {
  std::vector<fs::file_time_type> times(programs_.size());
  std::error_code ignored;
  std::ranges::transform(programs_, times.begin(), [&](const fs::path &program) {
    return fs::last_write_time(program, ignored);
  });
  return times;
}

} // namespace weft::bisect
