#include "pass/weave/InPlace.h"

#include "pass/weave/CallFrame.h"
#include "pass/weave/Emit.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft {
namespace {

// The frame's last byte says whether this call is armed, for clean-up pads that are added later.
Value *armedByte(IRBuilderBase &builder, AllocaInst &frame) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &frame,
                                            frame.getAllocatedType()->getArrayNumElements() - 1);
}

// The call just before `end`, if the optimiser found that it needs nothing from this frame.
CallInst *tailCallBefore(Instruction &end) {
  Instruction *previous = end.getPrevNode();
  while (previous && (previous->isLifetimeStartOrEnd() || previous->isDebugOrPseudoInst()))
    previous = previous->getPrevNode();
  auto *call = dyn_cast_or_null<CallInst>(previous);
  return call && call->isTailCall() && !isa<IntrinsicInst>(call) && !call->isInlineAsm() ? call
                                                                                         : nullptr;
}

SmallVector<ReturnInst *> returnsOf(Function &function) {
  SmallVector<ReturnInst *> returns;
  for (BasicBlock &block : function)
    if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()))
      returns.push_back(exit);
  return returns;
}

// Tail calls share one return until the back end gives each its own, which a hook there would stop.
void separateTailCalls(Function &function) {
  for (ReturnInst *exit : returnsOf(function)) {
    BasicBlock *block = exit->getParent();
    if (!all_of(*block, [&](const Instruction &instruction) {
          return &instruction == exit ||
                 (&instruction == exit->getReturnValue() && isa<PHINode>(instruction)) ||
                 instruction.isLifetimeStartOrEnd() || instruction.isDebugOrPseudoInst();
        }))
      continue;
    for (BasicBlock *before : SmallVector<BasicBlock *>(predecessors(block))) {
      auto *branch = dyn_cast<BranchInst>(before->getTerminator());
      if (branch && branch->isUnconditional() && tailCallBefore(*branch))
        FoldReturnIntoUncondBranch(exit, block, before);
    }
  }
}

class HookPlacer {
public:
  HookPlacer(Function &function, const FrameLayout *layout)
      : function_(function), hasValues_(layout), layout_(layout ? *layout : FrameLayout()),
        builder_(&function.getEntryBlock(), function.getEntryBlock().begin()),
        address_(CallFrame::allocate(builder_, layout_, 1)), frame_(builder_, layout_, address_) {}

  void addEntry(const SiteGlobals &site) {
    BasicBlock *entry = &function_.getEntryBlock();
    BasicBlock *body = entry->splitBasicBlock(afterAllocas(function_));
    entry->getTerminator()->eraseFromParent();
    BasicBlock *enter = newBlock();
    builder_.SetInsertPoint(entry);
    builder_.SetCurrentDebugLocation(openingLine(function_));
    armed_ = isOpen(builder_, site.state);
    unsanitized(builder_.CreateStore(builder_.CreateZExt(armed_, builder_.getInt8Ty()),
                                     armedByte(builder_, *address_), /*isVolatile=*/true));
    builder_.CreateCondBr(armed_, enter, body, rarelyTrue(function_.getContext()));

    builder_.SetInsertPoint(enter);
    const SmallVector<PHINode *> arguments =
        hasValues_ ? divertArguments(*body) : SmallVector<PHINode *>();
    Constant *null = ConstantPointerNull::get(builder_.getPtrTy());
    Value *runsBody =
        callHook(builder_, hook::Enter,
                 {address_, site.site, null, CallFrame::stackPosition(builder_), null},
                 builder_.getInt1Ty());
    if (!hasValues_) {
      builder_.CreateBr(body);
      return;
    }
    for (PHINode *merged : arguments) {
      const auto *argument = cast<Argument>(merged->getIncomingValue(0));
      merged->addIncoming(frame_.loadArgument(argument->getArgNo(), argument->getType()), enter);
    }
    BasicBlock *skip = newBlock();
    builder_.CreateCondBr(runsBody, body, skip);
    builder_.SetInsertPoint(skip);
    callHook(builder_, hook::Leave, {address_});
    frame_.returnResult(function_.getReturnType());
  }

  void addExit(ReturnInst &exit) {
    Value *result = exit.getReturnValue();
    CallInst *tailCall = exit.getParent()->getTerminatingMustTailCall();
    if (CallInst *last = tailCallBefore(exit); !hasValues_ && last && (!result || result == last))
      tailCall = last;

    BasicBlock *before = exit.getParent();
    builder_.SetInsertPoint(tailCall ? cast<Instruction>(tailCall) : &exit);
    enterIf(builder_, armed_);
    const bool showsResult = hasValues_ && result && !tailCall;
    if (showsResult)
      frame_.storeResult(result, function_.getAttributes());
    callHook(builder_, hook::Leave, {address_});
    if (!showsResult)
      return;
    PHINode *merged =
        PHINode::Create(result->getType(), 2, "", insertionPoint(exit.getParent()->begin()));
    merged->addIncoming(result, before);
    merged->addIncoming(frame_.loadResult(result->getType()), builder_.GetInsertBlock());
    exit.setOperand(0, merged);
  }

private:
  BasicBlock *newBlock() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  // Stores the arguments, and has the body use a phi for each one that advice can replace.
  SmallVector<PHINode *> divertArguments(BasicBlock &body) {
    SmallVector<PHINode *> phis;
    for (Argument &argument : function_.args()) {
      if (!argument.hasByValAttr() && !argument.hasStructRetAttr()) {
        phis.push_back(PHINode::Create(argument.getType(), 2, "", insertionPoint(body.begin())));
        argument.replaceAllUsesWith(phis.back());
        phis.back()->addIncoming(&argument, &function_.getEntryBlock());
      }
      frame_.storeArgument(argument);
    }
    return phis;
  }

  Function &function_;
  bool hasValues_;
  FrameLayout layout_;
  IRBuilder<> builder_;
  AllocaInst *address_;
  CallFrame frame_;
  Value *armed_ = nullptr;
};

// A call that may become a jump keeps no frame for a pad to clean.
bool canHavePad(CallInst &call) {
  Instruction *end = call.getParent()->getTerminator();
  const bool mayJump =
      call.isMustTailCall() || (isa<ReturnInst>(end) && tailCallBefore(*end) == &call);
  return !mayJump && !isa<IntrinsicInst>(call) && !call.isInlineAsm();
}

} // namespace

BasicBlock *addPad(Function &function) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  builder.SetCurrentDebugLocation(openingLine(function));
  if (!function.hasPersonalityFn()) {
    FunctionCallee personality = function.getParent()->getOrInsertFunction(
        "__gcc_personality_v0", FunctionType::get(builder.getInt32Ty(), true));
    function.setPersonalityFn(cast<Constant>(personality.getCallee()));
  }
  builder.CreateResume(
      builder.CreateLandingPad(StructType::get(builder.getPtrTy(), builder.getInt32Ty()), 0));
  return builder.GetInsertBlock();
}

void keepOutOfLine(Function &function) {
  function.removeFnAttr(Attribute::AlwaysInline);
  function.addFnAttr(Attribute::NoInline);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user); call && call->getCalledOperand() == &function)
      call->removeFnAttr(Attribute::AlwaysInline);
}

BasicBlock::iterator afterAllocas(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  const auto isFixed = [](const Instruction &instruction) {
    const auto *slot = dyn_cast<AllocaInst>(&instruction);
    return slot && slot->isStaticAlloca();
  };
  const BasicBlock::iterator end = find_if_not(entry, isFixed);
  for (Instruction &instruction : make_early_inc_range(make_range(end, entry.end())))
    if (isFixed(instruction))
      instruction.moveBefore(entry, end);
  return end;
}

void onUnwind(Function &function, function_ref<void(IRBuilderBase &, Value *)> cleanUp) {
  BasicBlock *pad = addPad(function);
  SmallVector<CallInst *> calls;
  SmallVector<ResumeInst *> resumes;
  for (Instruction &instruction : instructions(function)) {
    if (auto *call = dyn_cast<CallInst>(&instruction); call && canHavePad(*call))
      calls.push_back(call);
    else if (auto *landing = dyn_cast<LandingPadInst>(&instruction))
      landing->setCleanup(true);
    else if (auto *resume = dyn_cast<ResumeInst>(&instruction))
      resumes.push_back(resume);
  }
  // From the end, so that each split moves few instructions.
  for (CallInst *call : reverse(calls))
    changeToInvokeAndSplitBasicBlock(call, pad);
  for (ResumeInst *resume : resumes) {
    IRBuilder<> builder(resume);
    cleanUp(builder, builder.CreateExtractValue(resume->getValue(), 0));
  }
}

void addHooksInPlace(Function &function, const SiteGlobals &site, const FrameLayout *layout) {
  keepOutOfLine(function);
  if (!layout)
    separateTailCalls(function);
  const SmallVector<ReturnInst *> returns = returnsOf(function);
  HookPlacer placer(function, layout);
  placer.addEntry(site);
  for (ReturnInst *exit : returns)
    placer.addExit(*exit);
}

void addUnwindHooksInPlace(Module &module) {
  Function *enter = module.getFunction(hook::Enter);
  if (!enter)
    return;
  MapVector<Function *, AllocaInst *> frames;
  for (User *user : enter->users())
    if (auto *call = dyn_cast<CallBase>(user))
      if (auto *frame = dyn_cast<AllocaInst>(call->getArgOperand(0)))
        frames[call->getFunction()] = frame;

  for (const auto &entry : frames)
    onUnwind(*entry.first, [frame = entry.second](IRBuilderBase &builder, Value *exception) {
      enterIf(builder, isSet(builder, builder.getInt8Ty(), armedByte(builder, *frame)));
      callHook(builder, hook::Unwind, {frame, exception});
    });
}

} // namespace weft
