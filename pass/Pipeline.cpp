// Puts Weft into LLVM's pipeline: as the front end's second half, or by name alone as a pass plugin.
#include "common/abi/hosted/Targets.h"
#include "pass/Callees.h"
#include "pass/Compat.h"
#include "pass/Compilation.h"
#include "pass/DeadReferences.h"
#include "pass/optimiser/OptimiserControl.h"
#include "pass/weave/ExactGates.h"
#include "pass/weave/Weave.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Coroutines/CoroCleanup.h>
#include <llvm/Transforms/Coroutines/CoroEarly.h>
#include <llvm/Transforms/Coroutines/CoroSplit.h>

#include WEFT_PASS_PLUGIN_HEADER

namespace weft {

bool frontEndIsActive = false;

namespace {

// IR can come round again: -save-temps, -emit-llvm, link-time optimisation.
constexpr const char *WovenMark = "weft.woven";

[[noreturn]] void refuse(const llvm::Twine &why) {
  llvm::errs() << "weft: " << why << '\n';
  std::_Exit(1);
}

// Pointcuts have matched absolute paths, which an object file should not hold.
void recordFiles(const Compilation &compilation, Selection &selection) {
  if (compilation.source)
    for (Target &target :
         llvm::concat<Target>(selection.definitions, selection.callees, selection.unwovenCopies))
      target.info.file = compilation.source->recordedFile(target.info.file);
}

void selectAndWeave(llvm::Module &module, const Compilation &compilation,
                    const StartControl &startControl = {}) {
  const Options &options = compilation.options;
  const bool weaves = options.weaves() && !module.getNamedMetadata(WovenMark) &&
                      isServed(llvm::Triple(module.getTargetTriple()));
  if (compilation.source)
    compilation.source->bind(module);
  else if ((weaves || startControl) && !options.termNeedingSource.empty())
    refuse(options.termNeedingSource + " needs facts from the source, and only names are known "
                                       "here; compile the source with -fplugin= as well as "
                                       "-fpass-plugin=");
  if (weaves)
    weakenDeadReferences(module, options.weavesExactly());
  if (startControl)
    startControl(module, compilation);
  if (!weaves)
    return;
  const Immediates immediates =
      options.weavesExactly() || !options.calls.empty() ? keepImmediates(module) : Immediates();
  Selection selection = selectFunctions(module, compilation, immediates);
  const StandIns standIns = selectCallees(module, compilation, immediates, selection);
  recordFiles(compilation, selection);
  weaveEarly(module, selection, options.patchGate);
  removeStandIns(standIns);
  module.getOrInsertNamedMetadata(WovenMark);
}

void finishWeaving(llvm::Module &module) {
  if (module.getNamedMetadata(WovenMark))
    weaveLate(module);
}

struct EarlyPass : llvm::PassInfoMixin<EarlyPass> {
  explicit EarlyPass(std::shared_ptr<Compilation> compilation, StartControl startControl = {})
      : compilation(std::move(compilation)), startControl(std::move(startControl)) {}

  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager & /*analyses*/) {
    selectAndWeave(module, *compilation, startControl);
    return compilation->options.weaves() ? llvm::PreservedAnalyses::none()
                                         : llvm::PreservedAnalyses::all();
  }

  std::shared_ptr<Compilation> compilation;
  StartControl startControl;
};

struct GatePass : llvm::PassInfoMixin<GatePass> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager & /*analyses*/) {
    return addGates(module) ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }
};

struct LoopHintPass : llvm::PassInfoMixin<LoopHintPass> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses) {
    withdrawLoopDemands(function, analyses);
    return llvm::PreservedAnalyses::all();
  }
};

void splitCoroutines(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) {
  llvm::ModulePassManager passes;
  passes.addPass(llvm::CoroEarlyPass());
  passes.addPass(
      llvm::createModuleToPostOrderCGSCCPassAdaptor(llvm::CoroSplitPass(/*OptimizeFrame=*/true)));
  passes.addPass(llvm::CoroCleanupPass());
  passes.run(module, analyses);
}

struct LatePass : llvm::PassInfoMixin<LatePass> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &analyses) {
    if (hasUnsplitCoroutines(module))
      splitCoroutines(module, analyses);
    finishWeaving(module);
    return module.getNamedMetadata(WovenMark) ? llvm::PreservedAnalyses::none()
                                              : llvm::PreservedAnalyses::all();
  }
};

void addToDefaultPipelines(llvm::PassBuilder &builder,
                           const std::shared_ptr<Compilation> &compilation) {
  const StartControl startControl =
      compilation->options.controlsOptimiser() ? registerOptimiserControl(builder) : nullptr;
  builder.registerPipelineStartEPCallback([=](llvm::ModulePassManager &passes, auto...) {
    passes.addPass(EarlyPass(compilation, startControl));
  });
  builder.registerPipelineEarlySimplificationEPCallback(
      [](llvm::ModulePassManager &passes, auto...) { passes.addPass(GatePass()); });
  builder.registerVectorizerStartEPCallback(
      [](llvm::FunctionPassManager &passes, auto...) { passes.addPass(LoopHintPass()); });
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager &passes, auto...) { passes.addPass(LatePass()); });
}

// With passes disabled Clang still runs the one that writes the IR out. The source facts die with
// this process, so weaving must come just before that.
void weaveBeforeOutput(llvm::PassBuilder &builder, const std::shared_ptr<Compilation> &compilation,
                       PipelineUse use) {
  builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
      [compilation, use, done = false](llvm::StringRef, const llvm::Any &unit) mutable {
        const auto *found = llvm::any_cast<const llvm::Module *>(&unit);
        if (!found || std::exchange(done, true))
          return;
        auto &module = const_cast<llvm::Module &>(**found);
        selectAndWeave(module, *compilation);
        // Even if nothing was woven: the later process gets no flags, and would use the defaults.
        module.getOrInsertNamedMetadata(WovenMark);
        if (use == PipelineUse::Never)
          finishWeaving(module);
      });
}

void registerByName(llvm::PassBuilder &builder) {
  if (frontEndIsActive)
    return;
  const auto compilation = std::make_shared<Compilation>();
  if (Message error; !compilation->options.parse({}, error))
    refuse(error.text());
  addToDefaultPipelines(builder, compilation);
  builder.registerPipelineParsingCallback(
      [compilation](llvm::StringRef name, llvm::ModulePassManager &passes, auto) {
        if (name == "weft" || name == "weft-early") {
          passes.addPass(EarlyPass(compilation));
          passes.addPass(GatePass());
        }
        if (name == "weft" || name == "weft-late")
          passes.addPass(LatePass());
        return name == "weft" || name == "weft-early" || name == "weft-late";
      });
}

} // namespace

bool isServed(const llvm::Triple &triple) {
  return triple.isOSBinFormatELF() && !isUnservedTarget(triple.str());
}

void registerWithSource(llvm::PassBuilder &builder, const std::shared_ptr<Compilation> &compilation,
                        PipelineUse use) {
  if (use == PipelineUse::Whole)
    addToDefaultPipelines(builder, compilation);
  else
    weaveBeforeOutput(builder, compilation, use);
}

} // namespace weft

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "weft", WEFT_VERSION, weft::registerByName};
}
