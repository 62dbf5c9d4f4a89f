#include "pass/optimiser/Policy.h"

#include "pass/Compilation.h"
#include "pass/optimiser/Snapshot.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace weft {
namespace {

using llvm::Attribute;
using llvm::Function;
using llvm::StringRef;

std::string hashOf(StringRef text) { return llvm::utohexstr(llvm::xxh3_64bits(text), true, 16); }

std::string absolutePath(StringRef path) {
  llvm::SmallString<256> result;
  if (!llvm::sys::fs::real_path(path, result))
    return std::string(result);
  result = path;
  std::ignore = llvm::sys::fs::make_absolute(result);
  return std::string(result);
}

// A pass is not told where the object file goes, so this reads the compiler's own command line.
std::string outputPath(StringRef source) {
  const auto commandLine = llvm::MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  if (!commandLine)
    return "";
  std::string output;
  StringRef previous;
  for (const StringRef word : llvm::split((*commandLine)->getBuffer(), '\0')) {
    if (previous == "-o")
      output = word;
    else if (word == "-c" && output.empty())
      output = (llvm::sys::path::stem(source) + ".o").str();
    previous = word;
  }
  return output.empty() ? "" : absolutePath(output);
}

// Tells apart two compilations of one source with different macros or levels, and is the same from
// build to build even if the code holds the time of day.
std::string unitName(const llvm::Module &module, const std::string &source) {
  std::string shape = source;
  for (const Function &function : module)
    if (!function.isDeclaration())
      shape += (function.getName() + " " + llvm::Twine(function.getInstructionCount()) + " " +
                llvm::Twine(function.hasOptNone() + 2 * function.hasOptSize()))
                   .str();
  return hashOf(shape);
}

bool isAlwaysInlined(const Function &function) {
  return function.hasFnAttribute(Attribute::AlwaysInline);
}

// A function that must be inlined, as it is at -O0, can have neither attribute.
void forbidInlining(Function &function) {
  if (!isAlwaysInlined(function))
    function.addFnAttr(Attribute::NoInline);
}

// The attribute also reaches the back end, and the optimiser that runs when linking.
void forbidOptimising(Function &function) {
  if (isAlwaysInlined(function))
    return;
  for (const Attribute::AttrKind conflicting :
       {Attribute::OptimizeForSize, Attribute::MinSize, Attribute::OptimizeForDebugging})
    function.removeFnAttr(conflicting);
  function.addFnAttr(Attribute::OptimizeNone);
  forbidInlining(function);
}

void allowNullArguments(auto &functionOrCall, unsigned count) {
  for (unsigned index = 0; index < count; ++index)
    for (const Attribute::AttrKind promise : {Attribute::NonNull, Attribute::Dereferenceable})
      functionOrCall.removeParamAttr(index, promise);
}

// What -fwrapv, -fno-strict-aliasing or -fno-delete-null-pointer-checks does, for one function.
void dropAssumption(Function &function, bisect::Assumption assumption) {
  const bool allowsNull = assumption == bisect::Assumption::NoNullDereference;
  if (allowsNull) {
    function.addFnAttr(Attribute::NullPointerIsValid);
    allowNullArguments(function, function.arg_size());
  }
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && allowsNull) {
      allowNullArguments(*call, call->arg_size());
      if (Function *callee = call->getCalledFunction())
        allowNullArguments(*callee, callee->arg_size());
    }
    if (assumption == bisect::Assumption::NoSignedOverflow &&
        llvm::isa<llvm::OverflowingBinaryOperator>(instruction))
      instruction.setHasNoSignedWrap(false);
    if (assumption == bisect::Assumption::StrictAliasing) {
      instruction.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
      instruction.setMetadata(llvm::LLVMContext::MD_tbaa_struct, nullptr);
    }
  }
}

void skipPass(Treatment &treatment, const std::string &pass) {
  // The inliner works on groups of functions, and can be kept from just one of them.
  if (pass == "inline")
    treatment.inlinesOthers = false;
  else if (!pass.empty())
    treatment.skippedPasses.push_back(pass);
}

Treatment followRules(Function &function, const FunctionInfo &info, const OptimiserRules &rules) {
  const Subject subject{.function = info.facts()};
  Treatment treatment{.name = info.name,
                      .optimised = rules.optimise.matches(subject),
                      .inlinesOthers = rules.inlineCallers.matches(subject),
                      .explained = rules.explain.matches(subject)};
  for (const OptimiserRules::Skip &skip : rules.skips)
    if (skip.functions.matches(subject))
      skipPass(treatment, skip.pass);
  if (!rules.inlineCallees.matches(subject))
    forbidInlining(function);
  return treatment;
}

void runExperiment(Function &function, const bisect::Experiment &experiment, Treatment &treatment) {
  treatment.inFocus = true;
  skipPass(treatment, experiment.skippedPass);
  if (experiment.neverInlined)
    forbidInlining(function);
  dropAssumption(function, experiment.dropped);
}

bisect::CompiledFunction candidateFor(const Function &function, const FunctionInfo &info,
                                      const std::string &source) {
  bisect::CompiledFunction candidate{.symbol = info.symbol,
                                     .name = info.name,
                                     .file = info.file.empty() ? source : info.file,
                                     .line = info.line,
                                     .isInline = function.hasLinkOnceLinkage() ||
                                                 function.hasWeakODRLinkage() ||
                                                 function.hasAvailableExternallyLinkage(),
                                     .alwaysInlined = isAlwaysInlined(function)};
  if (const llvm::DISubprogram *debugInfo = function.getSubprogram(); debugInfo && !info.line) {
    candidate.file = absolutePath(debugInfo->getFilename());
    candidate.line = debugInfo->getLine();
  }
  return candidate;
}

llvm::StringSet<> setOf(const std::vector<std::string> &symbols) {
  llvm::StringSet<> set;
  set.insert(symbols.begin(), symbols.end());
  return set;
}

} // namespace

void reportControlError(llvm::Module &module, const std::string &text) {
  module.getContext().emitError(Message().add("weft: ").addText(text).text());
}

void writeWholeFile(llvm::Module &module, const std::string &path, StringRef text) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
    out << text;
    return llvm::Error::success();
  });
  if (error)
    reportControlError(module, "cannot write " + llvm::toString(std::move(error)));
}

Policy::Policy(llvm::Module &module, const Compilation &compilation)
    : module_(module), bisectFolder_(compilation.options.text(CompileKey::Bisect)) {
  report.source = absolutePath(module.getSourceFileName());
  const bool hasPlan = isBisecting() && readPlan();
  const llvm::StringSet<> planned = setOf(plan.optimised);
  const llvm::StringSet<> focus = setOf(plan.focus);

  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    const FunctionInfo info = compilation.describe(function);
    Treatment treatment = followRules(function, info, compilation.options.optimiser);
    if (isBisecting() && !hasPlan && treatment.optimised && !function.hasOptNone())
      report.functions.push_back(candidateFor(function, info, report.source));
    if (isBisecting() && !planned.contains(info.symbol))
      treatment.optimised = false;
    if (focus.contains(info.symbol))
      runExperiment(function, plan.experiment, treatment);
    if (!treatment.optimised)
      forbidOptimising(function);
    explainsAny_ |= treatment.explained;
    treatments_[info.symbol] = std::move(treatment);
  }
  if (const std::string &folder = compilation.options.text(CompileKey::List); !folder.empty())
    writeList(folder, compilation.options.text(CompileKey::Module));
}

bool Policy::readPlan() {
  report.unit = unitName(module_, report.source);
  report.output = outputPath(report.source);
  const auto file =
      llvm::MemoryBuffer::getFile(bisectFolder_ + "/" + bisect::PlansFolder + "/" + report.unit);
  if (file)
    plan = bisect::Plan::parse((*file)->getBuffer());
  else
    report.digest = hashOf(Snapshot(module_).bitcode());
  return static_cast<bool>(file);
}

// A file for each source, so that parallel jobs share nothing and a rebuild replaces its own list.
void Policy::writeList(const std::string &folder, const std::string &moduleName) const {
  std::set<StringRef> names;
  for (const auto &entry : treatments_)
    names.insert(entry.second.name);
  std::string text;
  for (const StringRef name : names)
    text.append(name).append("\n");
  if (const std::error_code error = llvm::sys::fs::create_directories(folder))
    return reportControlError(module_, "list: cannot make " + folder + ": " + error.message());
  writeWholeFile(module_,
                 folder + "/" + llvm::sys::path::filename(report.source).str() + "." +
                     hashOf(report.source + '\0' + moduleName) + ".txt",
                 text);
}

const Treatment &Policy::of(StringRef symbol) const {
  symbol = llvm::GlobalValue::dropLLVMManglingEscape(symbol);
  while (true) {
    if (const auto found = treatments_.find(symbol); found != treatments_.end())
      return found->second;
    if (!symbol.contains('.'))
      return ordinary_;
    symbol = symbol.rsplit('.').first;
  }
}

void Policy::saveReport() {
  llvm::SmallString<32> name;
  llvm::sys::fs::createUniquePath("%%%%%%%%%%%%%%%%", name, false);
  reportFile_ = bisectFolder_ + "/" + bisect::ReportsFolder + "/" + name.c_str();
  writeWholeFile(module_, reportFile_, report.text());
}

void Policy::addStep(const bisect::Step &step) {
  if (reportFile_.empty())
    return report.steps.push_back(step);
  std::error_code error;
  llvm::raw_fd_ostream file(reportFile_, error, llvm::sys::fs::OF_Append);
  if (error)
    return reportControlError(module_, "cannot write " + reportFile_ + ": " + error.message());
  file << step.text();
}

} // namespace weft
