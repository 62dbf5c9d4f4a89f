#include "pass/optimiser/Controller.h"

#include "pass/Compilation.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

namespace weft {
namespace {

using llvm::Function;
using llvm::StringRef;

std::string versioned(const std::string &tool) {
  return tool + "-" + std::to_string(LLVM_VERSION_MAJOR);
}

bool skips(const Treatment &treatment, StringRef pass) {
  return llvm::is_contained(treatment.skippedPasses, pass);
}

// Loop passes rely on the form that these two give, and would make wrong code without it.
bool shapesLoops(StringRef pass) { return pass == "loop-simplify" || pass == "lcssa"; }

std::string heading(const llvm::Twine &text) { return ("*** " + text + " ***\n").str(); }

} // namespace

Controller::Controller(llvm::Module &module, const Compilation &compilation,
                       llvm::TargetMachine *machine, PipelineFinder findPipeline)
    : module_(module), policy_(module, compilation), machine_(machine),
      findPipeline_(std::move(findPipeline)) {
  for (const Function &function : module) {
    skipsPasses_ |= !policy_.of(function.getName()).skippedPasses.empty();
    if (!function.isDeclaration() && isWatched(function.getName()))
      noteChange(function.getName().str(), "");
  }
}

const BackEnd &Controller::backEnd() { return backEnd_ ? *backEnd_ : backEnd_.emplace(*machine_); }

void Controller::checkPassNames(std::vector<std::string> known, const Compilation &compilation) {
  if (machine_)
    llvm::append_range(known, backEnd().passNames());
  for (const OptimiserRules::Skip &skip : compilation.options.optimiser.skips) {
    if (llvm::is_contained(known, skip.pass))
      continue;
    const std::string &nearest = *std::ranges::min_element(
        known, {}, [&](StringRef name) { return name.edit_distance_insensitive(skip.pass); });
    reportControlError(module_, llvm::formatv("skip-pass: unknown pass '{0}'; the nearest is "
                                              "'{1}', and {2} --print-passes lists more",
                                              skip.pass, nearest, versioned("opt")));
  }
}

bool Controller::isWatched(StringRef symbol) const {
  const Treatment &treatment = policy_.of(symbol);
  return treatment.explained || (treatment.inFocus && policy_.plan.experiment.listSteps);
}

bool Controller::mayRun(const PassRun &run) {
  nextStep_.reset();
  if (shapesLoops(run.pass))
    return true;
  // Passes over the module always run, so that optimising one function changes no other.
  bool optimised = run.scope == PassRun::Scope::Module;
  bool inFocus = false;
  for (const Function *function : run.functions) {
    const Treatment &treatment = policy_.of(function->getName());
    if (skips(treatment, run.pass))
      return false;
    optimised |= treatment.optimised;
    inFocus |= treatment.inFocus;
  }
  if (!optimised || !inFocus)
    return optimised;
  if (steps_ == policy_.plan.stepLimit)
    return false;
  ++steps_;
  nextStep_ = {.pass = run.pass.str()};
  if (run.scope != PassRun::Scope::Module && run.functions.size() == 1)
    nextStep_->symbol = run.functions.front()->getName();
  return true;
}

void Controller::beforePass(const PassRun &run) {
  OpenRun &open = open_.emplace_back();
  open.pass = run.pass;
  open.scope = run.scope;
  open.step = std::exchange(nextStep_, std::nullopt);
  for (const Function *function : run.functions) {
    if (isWatched(function->getName()))
      open.watched.push_back(function->getName().str());
    if (skips(policy_.of(function->getName()), run.pass) && !std::exchange(refusedSkip_, true))
      reportControlError(module_, "skip-pass: '" + open.pass +
                                      "' is needed for correct code and cannot be left out");
  }
  // Alone among passes over a group of functions, this one also rewrites their callers.
  if (run.pass == "argpromotion" && !lastSeen_.empty())
    watchCallers(run, open);
  if (run.pass == "inline")
    holdBackCalls(run, open);
  if (open.step && steps_ == policy_.plan.stepLimit &&
      !policy_.plan.experiment.captureFolder.empty())
    open.captured.emplace(module_);
}

void Controller::watchCallers(const PassRun &run, OpenRun &open) const {
  for (const Function *function : run.functions)
    for (const llvm::User *user : function->users())
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user))
        if (const StringRef caller = call->getFunction()->getName();
            isWatched(caller) && !llvm::is_contained(open.watched, caller))
          open.watched.push_back(caller.str());
}

// The marks last for one run of the inliner. If they stayed, they would follow a caller's body into
// the functions that it is inlined into.
void Controller::holdBackCalls(const PassRun &run, OpenRun &open) const {
  for (Function *function : run.functions) {
    if (policy_.of(function->getName()).inlinesOthers)
      continue;
    for (llvm::Instruction &instruction : llvm::instructions(*function)) {
      auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call && !call->isNoInline() && !call->hasFnAttr(llvm::Attribute::AlwaysInline)) {
        call->setIsNoInline();
        open.heldCalls.emplace_back(call);
      }
    }
  }
}

void Controller::afterPass() {
  // The passes that were running when this controller began end without having begun.
  if (open_.empty())
    return;
  OpenRun open = std::move(open_.back());
  open_.pop_back();
  for (llvm::Value *call : open.heldCalls)
    if (call)
      llvm::cast<llvm::CallBase>(call)->removeFnAttr(llvm::Attribute::NoInline);

  bool changed = false;
  for (const std::string &symbol : open.watched)
    changed |= noteChange(symbol, open.pass);
  if (open.step && policy_.plan.experiment.listSteps) {
    open.step->mayHaveChanged = changed;
    policy_.addStep(*open.step);
  }
  if (open.captured)
    capture(open);
}

bool Controller::noteChange(const std::string &symbol, StringRef pass) {
  const Function *function = module_.getFunction(symbol);
  if (!function || function->isDeclaration())
    return false;
  Sighting &last = lastSeen_[symbol];
  if (const std::size_t now = fingerprint(*function); std::exchange(last.fingerprint, now) == now)
    return false;
  const std::string text = irText(*function);
  std::string comparable = comparableText(text);
  if (std::exchange(last.comparableText, comparable) == comparable)
    return false;
  if (const Treatment &treatment = policy_.of(symbol); treatment.explained)
    explanation_ +=
        heading(treatment.name + (pass.empty() ? " before optimisation" : " after ") + pass) +
        text + "\n";
  return true;
}

void Controller::writeCaptured(const std::string &name, StringRef text) {
  writeWholeFile(module_, policy_.plan.experiment.captureFolder + "/" + name, text);
}

void Controller::capture(const OpenRun &open) {
  const auto excerptOf = [&](const Snapshot &snapshot) {
    if (open.scope == PassRun::Scope::Module)
      return std::make_unique<Excerpt>(snapshot);
    return std::make_unique<Excerpt>(snapshot, [&](StringRef symbol) {
      return open.scope == PassRun::Scope::CallGroup ? policy_.of(symbol).inFocus
                                                     : symbol == open.step->symbol;
    });
  };
  const auto before = [&] { return excerptOf(*open.captured); };
  const std::unique_ptr<Excerpt> after = excerptOf(Snapshot(module_));
  const auto [pipeline, exact] = findPipeline_(open.pass, before, *after);
  writeCaptured("before.ll", before()->text());
  writeCaptured("after.ll", after->text());
  policy_.report.capture = {"before.ll", "after.ll",
                            versioned("opt") + " -S -passes='" + pipeline + "' before.ll", exact};
}

void Controller::captureInBackEnd() {
  const std::string &pass = policy_.plan.experiment.capturePass;
  const Excerpt excerpt(Snapshot(module_),
                        [&](StringRef symbol) { return policy_.of(symbol).inFocus; });
  writeCaptured("input.ll", excerpt.text());
  const auto [before, after] = backEnd().codeAround(excerpt, pass, backEndQuestion(false));
  writeCaptured("before.txt", before);
  writeCaptured("after.txt", after);
  policy_.report.capture = {"before.txt", "after.txt",
                            versioned("llc") + " " + backEnd().llcFlags() + " -print-before=" +
                                pass + " -print-after=" + pass + " input.ll -o -"};
}

// Each question counts steps on from the optimiser's last, so a trial run does not use any up.
PassQuestion Controller::backEndQuestion(bool listsSteps) {
  return [self = shared_from_this(), listsSteps, steps = steps_](StringRef pass,
                                                                 StringRef symbol) mutable {
    Policy &policy = self->policy_;
    const Treatment &treatment = policy.of(symbol);
    if (skips(treatment, pass) || (treatment.inFocus && steps == policy.plan.stepLimit))
      return false;
    steps += treatment.inFocus;
    if (treatment.inFocus && listsSteps)
      policy.addStep({.pass = pass.str(), .symbol = symbol.str(), .inBackEnd = true});
    return true;
  };
}

void Controller::explainFinalCode() {
  std::vector<StringRef> gone;
  bool anyLeft = false;
  for (const StringRef symbol : lastSeen_.keys()) {
    const Function *function = module_.getFunction(symbol);
    if (!policy_.of(symbol).explained)
      continue;
    if (function && !function->isDeclarationForLinker())
      anyLeft = true;
    else
      gone.push_back(policy_.of(symbol).name);
  }
  llvm::sort(gone);
  for (const StringRef name : gone)
    explanation_ += heading(name + " has no code of its own here: it is inlined or unused");
  if (anyLeft && machine_) {
    const Excerpt excerpt(Snapshot(module_),
                          [&](StringRef symbol) { return policy_.of(symbol).explained; });
    explanation_ += heading("assembly") + backEnd().assembly(excerpt, backEndQuestion(false));
  }
  // In one write, so that the jobs of a parallel build do not mix their lines.
  llvm::errs() << explanation_;
}

void Controller::finish() {
  const bisect::Plan &plan = policy_.plan;
  if (policy_.explainsAny())
    explainFinalCode();
  if (machine_ && !plan.experiment.captureFolder.empty() && steps_ < plan.stepLimit)
    captureInBackEnd();
  if (policy_.isBisecting())
    policy_.saveReport();
  if (machine_ && (skipsPasses_ || plan.stepLimit || plan.experiment.listSteps))
    backEnd().gate(module_, backEndQuestion(plan.experiment.listSteps));
}

} // namespace weft
