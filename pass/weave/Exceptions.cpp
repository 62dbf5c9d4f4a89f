#include "pass/weave/Exceptions.h"

#include "common/abi/Site.h"
#include "pass/weave/Emit.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft {
namespace {

// An attribute, since metadata is lost when inlining turns a call into an invoke.
constexpr char SiteLabel[] = "weft.site";

// std::rethrow_exception, in libstdc++ and in libc++.
constexpr char GnuRethrow[] = "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE";
constexpr char LlvmRethrow[] = "_ZSt17rethrow_exceptionSt13exception_ptr";
constexpr const char *SignsOfExceptions[] = {"__gxx_personality_v0", "__cxa_throw", "__cxa_rethrow",
                                             GnuRethrow, LlvmRethrow};

StringRef calleeName(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee ? callee->getName() : "";
}

struct Step {
  const char *hook = nullptr;
  unsigned pointers = 0; // how many of the call's arguments the hook takes
};

Step stepOf(const CallBase &call) {
  const Step step = StringSwitch<Step>(calleeName(call))
                        .Case("__cxa_throw", {hook::Throw, 2})
                        .Case("__cxa_rethrow", {hook::Rethrow, 0})
                        .Case(GnuRethrow, {hook::RethrowPointer, 1})
                        .Case(LlvmRethrow, {hook::RethrowPointer, 1})
                        .Case("__cxa_begin_catch", {hook::Catch, 1})
                        .Default({});
  for (unsigned index = 0; index < step.pointers; ++index)
    if (index >= call.arg_size() || !call.getArgOperand(index)->getType()->isPointerTy())
      return {};
  return step;
}

bool endsUnwinding(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && (call->doesNotReturn() ||
                  is_contained<StringRef>({"__cxa_begin_catch", "__cxa_get_exception_ptr"},
                                          calleeName(*call)));
}

// Anything but the language's own bookkeeping.
bool isCleanUpWork(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return !isa<IntrinsicInst>(call) && !calleeName(*call).starts_with("__cxa_");
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    return !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
  return instruction.mayWriteToMemory();
}

// If the block ends by testing for a catch clause: the clause's number, and where others go.
std::pair<IntrinsicInst *, BasicBlock *> clauseTestedBy(BasicBlock &block) {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  auto *test =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (test && test->isEquality())
    for (Value *operand : test->operands())
      if (auto *number = dyn_cast<IntrinsicInst>(operand);
          number && number->getIntrinsicID() == Intrinsic::eh_typeid_for)
        return {number, branch->getSuccessor(test->getPredicate() == ICmpInst::ICMP_EQ ? 1 : 0)};
  return {};
}

// Whether the pad leads to a clean-up. `clauses` gets those that catch before it is reached.
bool findCleanUp(LandingPadInst &pad, SmallVectorImpl<IntrinsicInst *> &clauses) {
  SmallSetVector<BasicBlock *, 8> blocks;
  blocks.insert(pad.getParent());
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    BasicBlock &block = *blocks[index];
    const auto stop = find_if(block, [](const Instruction &instruction) {
      return endsUnwinding(instruction) || isCleanUpWork(instruction);
    });
    if (stop != block.end()) {
      if (!endsUnwinding(*stop))
        return true;
    } else if (const auto [clause, miss] = clauseTestedBy(block); clause) {
      clauses.push_back(clause);
      blocks.insert(miss);
    } else {
      for (BasicBlock *next : successors(&block))
        if (!next->isEHPad())
          blocks.insert(next);
    }
  }
  return false;
}

class HookWriter {
public:
  explicit HookWriter(Module &module) : module_(module) {}

  void hook(Function &function) {
    GlobalVariable *ownSite = siteIn(function.getFnAttribute(SiteLabel));
    function.removeFnAttr(SiteLabel);

    // Decided first, since one pad's hook must not look like another's work.
    SmallVector<CallBase *> calls;
    SmallVector<std::pair<LandingPadInst *, SmallVector<IntrinsicInst *, 2>>> pads;
    for (Instruction &instruction : instructions(function)) {
      if (auto *call = dyn_cast<CallBase>(&instruction); call && stepOf(*call).hook)
        calls.push_back(call);
      else if (auto *pad = dyn_cast<LandingPadInst>(&instruction); pad && ownSite)
        if (SmallVector<IntrinsicInst *, 2> clauses; findCleanUp(*pad, clauses))
          pads.emplace_back(pad, std::move(clauses));
    }
    for (CallBase *call : calls)
      hookCall(*call, ownSite);
    for (const auto &[pad, clauses] : pads)
      hookCleanUp(*pad, clauses, ownSite);
  }

private:
  GlobalVariable *siteIn(Attribute label) const {
    return label.isValid() ? module_.getNamedGlobal(label.getValueAsString()) : nullptr;
  }

  Constant *fileOf(IRBuilderBase &builder, const DILocation *place) {
    const StringRef name = place && place->getLine() != 0 ? place->getFilename() : "";
    Constant *&text = files_[name];
    if (!text)
      text = builder.CreateGlobalString(name, "__weft_text");
    return text;
  }

  void hookCall(CallBase &call, GlobalVariable *ownSite) {
    GlobalVariable *site = siteIn(call.getAttributes().getFnAttr(SiteLabel));
    call.setAttributes(call.getAttributes().removeFnAttribute(call.getContext(), SiteLabel));
    const DILocation *place = call.getDebugLoc().get();
    if (!site) {
      // Code with no site of its own counts as part of the function that it was inlined into.
      site = ownSite;
      while (place && place->getInlinedAt())
        place = place->getInlinedAt();
    }
    if (!site)
      return;

    const Step step = stepOf(call);
    IRBuilder<> builder(&call);
    enterIfActive(builder);
    SmallVector<Value *> arguments{site, fileOf(builder, place),
                                   builder.getInt32(place ? place->getLine() : 0)};
    arguments.append(call.arg_begin(), call.arg_begin() + step.pointers);
    // The runtime could not tell which copy of the C++ library this code uses.
    if (step.pointers == 0) {
      CallInst *globals =
          builder.CreateCall(module_.getOrInsertFunction("__cxa_get_globals", builder.getPtrTy()));
      globals->setDoesNotThrow();
      arguments.push_back(globals);
    }
    callHook(builder, step.hook, arguments)->setDoesNotThrow();
  }

  static void hookCleanUp(LandingPadInst &pad, ArrayRef<IntrinsicInst *> clauses, Constant *site) {
    IRBuilder<> builder(pad.getNextNode());
    builder.SetCurrentDebugLocation(pad.getDebugLoc());
    enterIfActive(builder);
    for (const IntrinsicInst *clause : clauses) {
      Value *number = builder.CreateCall(clause->getCalledFunction(), {clause->getArgOperand(0)});
      enterIf(builder, builder.CreateICmpNE(builder.CreateExtractValue(&pad, 1), number));
    }
    callHook(builder, hook::CleanUp, {site, builder.CreateExtractValue(&pad, 0)})
        ->setDoesNotThrow();
  }

  Module &module_;
  StringMap<Constant *> files_;
};

} // namespace

void labelWithSite(Function &function, const GlobalVariable &site) {
  // Attributes are slow to make, and C has no use for this one.
  if (any_of(SignsOfExceptions,
             [&](StringRef name) { return function.getParent()->getFunction(name); }))
    function.addFnAttr(SiteLabel, site.getName());
}

void labelBeforeInlining(Function &function, const GlobalVariable &site) {
  labelWithSite(function, site);
  if (!function.hasFnAttribute(SiteLabel))
    return;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction); call && stepOf(*call).hook)
      call->addFnAttr(function.getFnAttribute(SiteLabel));
}

void addExceptionHooks(Module &module) {
  HookWriter writer(module);
  for (Function &function : module)
    writer.hook(function);
}

} // namespace weft
