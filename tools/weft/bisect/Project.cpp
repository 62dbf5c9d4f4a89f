#include "tools/weft/bisect/Project.h"

#include "common/CompileOptions.h"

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

Project::Project(std::string command, std::vector<fs::path> folders, const Workspace &workspace,
                 Shell &shell)
    : command_(std::move(command)), folders_(std::move(folders)), workspace_(workspace),
      shell_(shell), timestamps_(workspace) {
  emptyFolder(workspace / PlansFolder);
  emptyFolder(workspace / ReportsFolder);
}

Candidates Project::everything() const { return numbersBelow(candidates_.size()); }
Project::Units Project::allUnits() const { return numbersBelow(units_.size()); }

void Project::discover() {
  compile({}, true);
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
  const Units missed = compile(writePlans({.optimised = everything()}), true);
  if (missed.empty())
    return;
  leftOut_ = shortPath(units_[missed.front()].report.source);
  for (const std::size_t unit : missed) {
    fs::remove(workspace_ / PlansFolder / units_[unit].report.unit);
    units_[unit].plan = Plan().text();
  }
  for (Candidate &candidate : candidates_)
    candidate.units = without(candidate.units, missed);
  std::erase_if(candidates_, [](const Candidate &candidate) { return candidate.units.empty(); });
}

void Project::build(const Setup &setup) {
  const Units changed = writePlans(setup);
  if (changed.empty())
    return;
  Units missed = compile(changed, force_ == Force::AllBinaries);
  while (!missed.empty() && force_ != Force::AllBinaries) {
    force_ = force_ == Force::Objects ? Force::Sources : Force::AllBinaries;
    missed = compile(missed, force_ == Force::AllBinaries);
  }
  if (!missed.empty())
    throw cli::Failure(fmt::format(
        "the build did not compile {} again, or the file has changed; leave the sources alone "
        "during a search, or give --build a command that cleans first",
        shortPath(units_[missed.front()].report.source)));
}

void Project::buildWoven() {
  writePlans({});
  compile(allUnits(), true, true);
  for (const Candidate &candidate : candidates_)
    forgetPlans(candidate.units);
}

// No plan is empty, so the next build compiles these units again.
void Project::forgetPlans(const Units &units) {
  for (const std::size_t unit : units)
    units_[unit].plan.clear();
}

void Project::restore() {
  // An interrupted build has left its reports unread.
  readReports();
  timestamps_.undo();
  if (units_.empty())
    return;
  say("Rebuilding the project as it was");
  // A search that ends early may not have learnt what it takes, and nothing reports on this build.
  force_ = std::max(force_, Force::Sources);
  markStale(allUnits(), force_ == Force::AllBinaries);
  try {
    ++builds;
    checkBuild(shell_.run(command_), "restore.log");
  } catch (...) {
    timestamps_.undo();
    markStale(allUnits(), false);
    timestamps_.keep();
    throw;
  }
  timestamps_.undo();
}

std::vector<std::string> Project::plansFor(const Setup &setup) const {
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
  std::vector<std::string> texts(plans.size());
  std::ranges::transform(plans, texts.begin(), &Plan::text);
  return texts;
}

std::string Project::keyOf(const Setup &setup) const {
  const std::string idle = Plan().text();
  std::string all;
  const std::vector<std::string> plans = plansFor(setup);
  for (const std::size_t unit : allUnits())
    if (plans[unit] != idle)
      all += units_[unit].report.unit + plans[unit];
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
  std::vector<std::string> plans = plansFor(setup);
  Units changed;
  for (const std::size_t number : allUnits()) {
    Unit &unit = units_[number];
    if (unit.plan == plans[number])
      continue;
    unit.plan = std::move(plans[number]);
    writeFile(workspace_ / PlansFolder / unit.report.unit, unit.plan);
    changed.push_back(number);
  }
  return changed;
}

void Project::markStale(const Units &units, bool allBinaries) {
  timestamps_.waitForNextTick();
  if (allBinaries)
    for (const fs::path &folder : folders_)
      timestamps_.backdateBinariesIn(folder);
  for (const std::size_t number : units) {
    const Unit &unit = units_[number];
    for (const fs::path &object : unit.objects)
      timestamps_.backdate(object);
    if (unit.needsTouch || force_ != Force::Objects)
      timestamps_.touch(unit.report.source);
  }
}

// Returns those of the units that the build did not compile.
Project::Units Project::compile(const Units &units, bool allBinaries, bool woven) {
  // A compiler cache knows nothing of the plans, and must neither answer nor learn from them.
  Variables variables = {{compileOption(CompileKey::Bisect).variable, workspace_.folder()},
                         {"CCACHE_DISABLE", "1"}};
  if (!woven)
    variables[compileOption(CompileKey::Weave).variable] = "off";
  markStale(units, allBinaries);
  ++builds;
  const Outcome outcome = shell_.run(command_, variables);
  if (fs::create_directories(workspace_ / ReportsFolder))
    throw cli::Failure(fmt::format("the build deleted {}; give --dir a folder that it leaves alone",
                                   shortPath(workspace_.folder())));
  const std::set<std::size_t> compiled = readReports();
  Units missed = units;
  std::erase_if(missed, [&](std::size_t unit) {
    return compiled.contains(unit) &&
           std::ranges::none_of(units_[unit].objects, Timestamps::isBackdated);
  });
  timestamps_.undo();
  if (!outcome.succeeded())
    forgetPlans(units);
  checkBuild(outcome, "build.log");
  return missed;
}

void Project::checkBuild(const Outcome &outcome, const char *log) const {
  writeFile(workspace_ / log, outcome.output);
  if (!outcome.succeeded())
    throw BuildFailure(fmt::format("the build {}: {} (see {})", outcome.ending(),
                                   outcome.complaint(), shortPath(workspace_ / log)));
}

std::set<std::size_t> Project::readReports() {
  std::vector<Report> reports;
  for (const fs::directory_entry &entry : fs::directory_iterator(workspace_ / ReportsFolder))
    if (Report report = Report::parse(readFile(entry)); !report.unit.empty())
      reports.push_back(std::move(report));
  emptyFolder(workspace_ / ReportsFolder);
  compilations += reports.size();
  // Candidates are numbered the same way whichever job of a parallel build ends first.
  std::ranges::sort(reports, {}, [](const Report &one) { return std::tie(one.source, one.unit); });

  std::set<std::size_t> compiled;
  for (Report &report : reports) {
    const auto [entry, isNew] = unitNumbers_.try_emplace(report.unit, units_.size());
    if (isNew)
      units_.push_back({.digest = report.digest, .plan = Plan().text()});
    Unit &unit = units_[entry->second];
    if (fs::is_regular_file(report.output))
      unit.objects.insert(report.output);
    else
      unit.needsTouch = true;
    unit.report = std::move(report);
    compiled.insert(entry->second);
  }
  return compiled;
}

} // namespace weft::bisect
