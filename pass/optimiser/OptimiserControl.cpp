// Joins a Controller to LLVM's pass manager, and answers the questions that need a PassBuilder.
#include "pass/optimiser/OptimiserControl.h"

#include "pass/Compilation.h"
#include "pass/optimiser/Controller.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

namespace weft {
namespace {

using llvm::PassBuilder;
using llvm::StringRef;

// A PassBuilder has no getter for its machine, and one made anew would lack the compiler's flags.
// An explicit instantiation is the one place where C++ lets a private member be named.
llvm::TargetMachine *machineOf(const PassBuilder &builder);
template <auto Member> struct MachineGetter {
  friend llvm::TargetMachine *machineOf(const PassBuilder &builder) { return builder.*Member; }
};
template struct MachineGetter<&PassBuilder::TM>;

std::vector<std::string> optimiserPassNames() {
  std::string listing;
  llvm::raw_string_ostream out(listing);
  PassBuilder().printPassNames(out);
  std::vector<std::string> names;
  bool wanted = false;
  for (const StringRef line : llvm::split(listing, '\n')) {
    if (!line.starts_with(" "))
      wanted = line.contains(" passes") && !line.starts_with("Machine");
    else if (wanted)
      names.push_back(line.trim().split('<').first.str());
  }
  return names;
}

// Runs passes on excerpts.
class Workbench {
public:
  explicit Workbench(llvm::TargetMachine *machine) : builder_(machine, {}, {}, &callbacks_) {
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(groups_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, groups_, modules_);
  }

  // Each way in which the standard pipelines run the pass, such as "loop-mssa(licm<allowspeculation>)".
  std::vector<std::string> spellingsOf(StringRef pass) {
    std::string text;
    llvm::raw_string_ostream out(text);
    for (const auto &level : {llvm::OptimizationLevel::O2, llvm::OptimizationLevel::O3,
                              llvm::OptimizationLevel::O1, llvm::OptimizationLevel::Oz}) {
      builder_.buildPerModuleDefaultPipeline(level).printPipeline(
          out, [&](StringRef name) { return callbacks_.getPassNameForClassName(name); });
      out << ',';
    }
    std::vector<std::string> spellings;
    StringRef loopAdaptor;
    for (StringRef rest = text; !rest.empty();) {
      const StringRef word = rest.substr(0, rest.find_first_of(",()"));
      const char separator = rest[word.size()];
      rest = rest.substr(word.size() + 1);
      const std::string spelling =
          (loopAdaptor.empty() ? word : loopAdaptor + "(" + word + ")").str();
      if (word.split('<').first == pass && !llvm::is_contained(spellings, spelling))
        spellings.push_back(spelling);
      if (separator != ',')
        loopAdaptor = separator == '(' && (word == "loop" || word == "loop-mssa") ? word : "";
    }
    return spellings;
  }

  bool run(StringRef pipeline, llvm::Module &module) {
    llvm::ModulePassManager passes;
    if (llvm::errorToBool(builder_.parsePassPipeline(passes, pipeline)))
      return false;
    passes.run(module, modules_);
    return true;
  }

private:
  llvm::PassInstrumentationCallbacks callbacks_;
  PassBuilder builder_;
  llvm::LoopAnalysisManager loops_;
  llvm::FunctionAnalysisManager functions_;
  llvm::CGSCCAnalysisManager groups_;
  llvm::ModuleAnalysisManager modules_;
};

std::string comparableCode(const Excerpt &excerpt) {
  std::string code;
  for (const llvm::Function &function : excerpt.module())
    if (!function.isDeclaration())
      code += comparableText(irText(function));
  return code;
}

// A callback learns only a pass's name, so its parameters are found by trying each known set.
PipelineFinder pipelineFinder(llvm::TargetMachine *machine) {
  return [machine](StringRef pass, const auto &before, const Excerpt &after) {
    std::vector<std::string> spellings = Workbench(machine).spellingsOf(pass);
    if (spellings.empty())
      spellings.push_back(pass.str());
    for (const std::string &spelling : spellings) {
      const std::unique_ptr<Excerpt> trial = before();
      const bool ran = Workbench(machine).run(spelling, trial->module());
      if (ran && comparableCode(*trial) == comparableCode(after))
        return std::pair(spelling, true);
    }
    return std::pair(spellings.front(), false);
  };
}

// The pass manager's callbacks own this, and are destroyed between the last pass and the back end.
// No extension point comes that late.
class Follower {
public:
  explicit Follower(llvm::PassInstrumentationCallbacks &callbacks) : callbacks_(callbacks) {}
  ~Follower() {
    if (controller)
      controller->finish();
  }
  Follower(const Follower &) = delete;
  Follower &operator=(const Follower &) = delete;

  bool follows(StringRef className) const {
    static const std::vector<StringRef> NotTransformations = {
        "PassManager",           "PassAdaptor",         "ModuleInlinerWrapperPass",
        "DevirtSCCRepeatedPass", "RequireAnalysisPass", "InvalidateAnalysisPass",
        "VerifierPass",          "PrintModulePass",     "BitcodeWriterPass"};
    return controller && !llvm::isSpecialPass(className, NotTransformations);
  }

  PassRun describe(StringRef className, const llvm::Any &code) const {
    PassRun run{.pass = callbacks_.getPassNameForClassName(className).split('<').first};
    if (run.pass.empty())
      run.pass = className;
    const auto add = [&](PassRun::Scope scope, const llvm::Function &function) {
      run.scope = scope;
      if (!function.isDeclaration())
        run.functions.push_back(const_cast<llvm::Function *>(&function));
    };
    if (const auto *function = llvm::any_cast<const llvm::Function *>(&code))
      add(PassRun::Scope::Function, **function);
    else if (const auto *loop = llvm::any_cast<const llvm::Loop *>(&code))
      add(PassRun::Scope::Loop, *(*loop)->getHeader()->getParent());
    else if (const auto *group = llvm::any_cast<const llvm::LazyCallGraph::SCC *>(&code))
      for (const llvm::LazyCallGraph::Node &node : **group)
        add(PassRun::Scope::CallGroup, node.getFunction());
    else if (const auto *module = llvm::any_cast<const llvm::Module *>(&code))
      for (const llvm::Function &member : **module)
        add(PassRun::Scope::Module, member);
    return run;
  }

  std::shared_ptr<Controller> controller;

private:
  llvm::PassInstrumentationCallbacks &callbacks_;
};

} // namespace

StartControl registerOptimiserControl(PassBuilder &builder) {
  llvm::PassInstrumentationCallbacks &callbacks = *builder.getPassInstrumentationCallbacks();
  const auto follower = std::make_shared<Follower>(callbacks);
  callbacks.registerShouldRunOptionalPassCallback([follower](StringRef name,
                                                             const llvm::Any &code) {
    return !follower->follows(name) || follower->controller->mayRun(follower->describe(name, code));
  });
  callbacks.registerBeforeNonSkippedPassCallback([follower](StringRef name, const llvm::Any &code) {
    if (follower->follows(name))
      follower->controller->beforePass(follower->describe(name, code));
  });
  const auto after = [follower](StringRef name, const auto &...) {
    if (follower->follows(name))
      follower->controller->afterPass();
  };
  callbacks.registerAfterPassCallback(after);
  callbacks.registerAfterPassInvalidatedCallback(after);

  return [&controller = follower->controller,
          machine = machineOf(builder)](llvm::Module &module, const Compilation &compilation) {
    if (controller)
      return;
    controller =
        std::make_shared<Controller>(module, compilation, machine, pipelineFinder(machine));
    if (!compilation.options.optimiser.skips.empty())
      controller->checkPassNames(optimiserPassNames(), compilation);
  };
}

} // namespace weft
