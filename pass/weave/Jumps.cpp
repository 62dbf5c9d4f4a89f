#include "pass/weave/Jumps.h"

#include "common/abi/Site.h"
#include "pass/weave/Emit.h"
#include "pass/weave/InPlace.h"

#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft {
namespace {

enum class Transfer { None, Jump, Land, Switch };

// These were C functions until Boost 1.86, and the namespace can be renamed.
bool isBoostSwitch(StringRef name) {
  return is_contained<StringRef>({"jump_fcontext", "ontop_fcontext"}, name) ||
         (name.starts_with("_ZN") && (name.contains("7context6detail13jump_fcontextE") ||
                                      name.contains("7context6detail14ontop_fcontextE")));
}

Transfer transferBy(const Function &callee) {
  const StringRef name = GlobalValue::dropLLVMManglingEscape(callee.getName());
  if (is_contained<StringRef>({"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk"}, name))
    return Transfer::Jump;
  if (is_contained<StringRef>({"swapcontext", "setcontext"}, name) || isBoostSwitch(name))
    return Transfer::Switch;
  // Under -fno-builtin these may lack the attribute.
  if (is_contained<StringRef>(
          {"setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "getcontext", "vfork"}, name) ||
      callee.hasFnAttribute(Attribute::ReturnsTwice) ||
      callee.getIntrinsicID() == Intrinsic::eh_sjlj_setjmp)
    return Transfer::Land;
  return Transfer::None;
}

BasicBlock::iterator placeAfter(CallBase &call) {
  if (auto *invoke = dyn_cast<InvokeInst>(&call))
    return SplitEdge(invoke->getParent(), invoke->getNormalDest())->getFirstInsertionPt();
  return std::next(call.getIterator());
}

// Gives the call a landing pad of its own, which every exception enters.
InvokeInst &withOwnPad(CallBase &call) {
  auto *invoke = dyn_cast<InvokeInst>(&call);
  if (invoke) {
    SplitBlockPredecessors(invoke->getUnwindDest(), {invoke->getParent()}, ".switch");
  } else {
    BasicBlock *const block = call.getParent();
    changeToInvokeAndSplitBasicBlock(cast<CallInst>(&call), addPad(*call.getFunction()));
    invoke = cast<InvokeInst>(block->getTerminator());
  }
  invoke->getLandingPadInst()->setCleanup(true);
  return *invoke;
}

void callIfActive(const CallBase &cause, BasicBlock::iterator place, StringRef hook,
                  ArrayRef<Value *> arguments = {}) {
  IRBuilder<> builder(place->getParent(), place);
  builder.SetCurrentDebugLocation(cause.getDebugLoc());
  enterIfActive(builder);
  CallInst *call = callHook(builder, hook, arguments);
  call->setDoesNotThrow();
  // The hook takes the stack position from its own frame.
  call->setTailCallKind(CallInst::TCK_NoTail);
}

void addSwitchHooks(CallBase &call) {
  callIfActive(call, call.getIterator(), hook::SwitchAway);
  callIfActive(call, placeAfter(call), hook::SwitchBack);
}

void addHooks(CallBase &call, Transfer transfer) {
  if (transfer == Transfer::Jump) {
    if (call.arg_size() > 0 && call.getArgOperand(0)->getType()->isPointerTy())
      callIfActive(call, call.getIterator(), hook::Jump, {call.getArgOperand(0)});
  } else if (transfer == Transfer::Land) {
    Type *const integer = Type::getInt32Ty(call.getContext());
    const bool isSetjmp =
        call.getType() == integer && call.getCalledOperand()->getName().ends_with("setjmp");
    callIfActive(call, placeAfter(call), hook::Land,
                 {isSetjmp ? static_cast<Value *>(&call) : ConstantInt::get(integer, 1)});
  } else if (call.doesNotThrow() || !isBoostSwitch(call.getCalledOperand()->getName())) {
    addSwitchHooks(call);
  } else {
    // Boost destroys a fiber by resuming it with an exception.
    InvokeInst &invoke = withOwnPad(call);
    callIfActive(invoke, invoke.getUnwindDest()->getFirstInsertionPt(), hook::SwitchBack);
    addSwitchHooks(invoke);
  }
}

} // namespace

void addJumpHooks(Module &module) {
  SmallVector<std::pair<CallBase *, Transfer>> transfers;
  for (Function &callee : module)
    if (const Transfer transfer = transferBy(callee); transfer != Transfer::None)
      for (const Use &use : callee.uses())
        if (auto *call = dyn_cast<CallBase>(use.getUser());
            call && call->isCallee(&use) && !call->isMustTailCall())
          transfers.emplace_back(call, transfer);
  for (const auto &[call, transfer] : transfers)
    addHooks(*call, transfer);
}

} // namespace weft
