#include "pass/DeadReferences.h"

#include "pass/LiveSymbols.h"
#include "pass/weave/Emit.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft {
namespace {

constexpr std::array ForbiddingAttributes = {"dontcall-error", "dontcall-warn"};

bool isForbidden(const GlobalValue &symbol) {
  const auto *function = dyn_cast<Function>(&symbol);
  return function && any_of(ForbiddingAttributes,
                            [&](const char *name) { return function->hasFnAttribute(name); });
}

// The compiler may add calls to these, and they are always linked.
bool isFromLanguageLibrary(const GlobalValue &symbol, const TargetLibraryInfoImpl &library) {
  const StringRef name = symbol.getName();
  if (name.starts_with("_Z")) {
    const std::string spelled = demangle(name);
    const StringRef owner = StringRef(spelled).take_until([](char c) { return c == '('; });
    return owner.starts_with("operator") || owner.starts_with("std::") ||
           owner.contains(" std::") || owner.contains("__cxxabiv1::") ||
           (name.starts_with("_ZTI") && name.size() <= 7);
  }
  LibFunc known{};
  return library.getLibFunc(name, known) ||
         any_of(std::array{"__cxa_", "__gxx_", "__gcc_", "__dso_", "__dynamic_cast", "__stack_chk",
                           "__ubsan_", "__atomic_", "_Unwind_", "weft_", "llvm."},
                [&](const char *prefix) { return name.starts_with(prefix); });
}

// The argument at `index` takes each mark's place.
void removeMarks(Module &module, unsigned index) {
  Function *mark = module.getFunction(UnfoldedMark);
  if (!mark)
    return;
  while (!mark->use_empty()) {
    auto *call = cast<CallInst>(mark->user_back());
    call->replaceAllUsesWith(call->getArgOperand(index));
    call->eraseFromParent();
  }
  mark->eraseFromParent();
}

// The optimiser's own answer. It doubles the time of a compilation.
std::unique_ptr<Module> optimisedCopy(const Module &module) {
  std::unique_ptr<Module> copy = CloneModule(module);
  removeMarks(*copy, 1);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(*copy, modules);
  return copy;
}

// The system's headers mark functions so too, behind __builtin_constant_p in wrappers that are
// never woven.
bool isCalledFromWovenCode(const GlobalValue &symbol) {
  return any_of(symbol.users(), [](const User *user) {
    const auto *call = dyn_cast<CallBase>(user);
    return call && !call->getFunction()->hasAvailableExternallyLinkage() &&
           !call->getFunction()->getName().ends_with(".inline");
  });
}

bool isStrongReference(const GlobalValue &symbol) {
  // Such as a vtable whose contents are here only for the optimiser.
  const bool isCopy = isa<GlobalVariable>(symbol) && symbol.hasAvailableExternallyLinkage();
  return (isCopy || (symbol.isDeclaration() && symbol.hasExternalLinkage())) &&
         !symbol.isThreadLocal() && !symbol.use_empty() && symbol.getName() != UnfoldedMark;
}

bool needsDefinition(const Use &use) {
  if (const auto *call = dyn_cast<CallBase>(use.getUser()))
    return call->isCallee(&use);
  return getLoadStorePointerOperand(use.getUser()) == use.get();
}

void weaken(GlobalValue &symbol) {
  if (auto *variable = dyn_cast<GlobalVariable>(&symbol))
    variable->setInitializer(nullptr);
  symbol.setLinkage(GlobalValue::ExternalWeakLinkage);
  symbol.setDSOLocal(!symbol.hasDefaultVisibility());
  auto *function = dyn_cast<Function>(&symbol);
  if (function)
    for (const char *name : ForbiddingAttributes)
      function->removeFnAttr(name);

  const StringRef name = GlobalValue::dropLLVMManglingEscape(symbol.getName());
  const std::string message =
      ("advice led to " + demangle(name).substr(0, 400) +
       ", which the program never uses by itself and " +
       "does not have; define it, or link with -Wl,-u," + name.take_front(400))
          .str();
  for (Use *use : SmallVector<Use *>(make_pointer_range(symbol.uses()))) {
    if (!needsDefinition(*use))
      continue;
    IRBuilder<> builder(cast<Instruction>(use->getUser()));
    enterIf(builder, builder.CreateIsNull(&symbol));
    callHook(builder, "weft_die", {builder.CreateGlobalString(message)})->setDoesNotThrow();
  }
}

SmallVector<GlobalValue *> findDeadReferences(Module &module, bool isOptimised) {
  const DenseSet<const GlobalValue *> live = findLiveSymbols(module);
  const TargetLibraryInfoImpl library{Triple(module.getTargetTriple())};
  std::optional<DenseSet<const GlobalValue *>> guessed;
  std::unique_ptr<Module> optimised;
  // Few files have such a symbol, and each would fail to build.
  const auto isWorthAsking = [&](const GlobalValue &symbol) {
    if (isForbidden(symbol))
      return isCalledFromWovenCode(symbol);
    if (!isOptimised || isFromLanguageLibrary(symbol, library))
      return false;
    if (!guessed)
      guessed = guessLiveSymbols(module);
    return !guessed->contains(&symbol);
  };
  const auto isDead = [&](const GlobalValue &symbol) {
    if (!live.contains(&symbol))
      return !isFromLanguageLibrary(symbol, library);
    if (!isWorthAsking(symbol))
      return false;
    if (!optimised)
      optimised = optimisedCopy(module);
    const GlobalValue *kept = optimised->getNamedValue(symbol.getName());
    return !kept || kept->use_empty();
  };
  SmallVector<GlobalValue *> dead;
  for (GlobalValue &symbol : module.global_values())
    if (isStrongReference(symbol) && isDead(symbol))
      dead.push_back(&symbol);
  return dead;
}

} // namespace

void weakenDeadReferences(Module &module, bool weavesExactly) {
  const bool isOptimised = any_of(module, [](const Function &function) {
    return !function.isDeclaration() && !function.hasOptNone();
  });
  SmallVector<GlobalValue *> dead;
  if ((weavesExactly && isOptimised) || module.getFunction(UnfoldedMark))
    dead = findDeadReferences(module, isOptimised);
  removeMarks(module, 0);
  for (GlobalValue *symbol : dead)
    weaken(*symbol);
}

} // namespace weft
