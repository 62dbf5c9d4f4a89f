#include "pass/weave/ExactGates.h"

#include "pass/weave/Emit.h"
#include "pass/weave/InPlace.h"
#include "pass/weave/MachineGate.h"
#include "pass/weave/Twins.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace weft {
namespace {

// On a function that is to get a gate: its state, its site and its FrameLayout.
constexpr char PlanNote[] = "weft.plan";
// On a function with a gate: its state, its site, its twin and itself. Clones have it too.
constexpr char GateNote[] = "weft.gate";

template <class T> T *operandOf(const MDNode &note, unsigned index) {
  return mdconst::extract_or_null<T>(note.getOperand(index));
}

void leaveNote(Function &function, StringRef name, ArrayRef<Constant *> values) {
  SmallVector<Metadata *, 4> operands;
  for (Constant *value : values)
    operands.push_back(ConstantAsMetadata::get(value));
  function.setMetadata(name, MDNode::get(function.getContext(), operands));
}

Constant *encode(LLVMContext &context, const FrameLayout &layout) {
  SmallVector<std::uint32_t> numbers{layout.resultOffset, layout.size, layout.alignment};
  append_range(numbers, layout.argumentOffsets);
  return ConstantDataArray::get(context, numbers);
}

FrameLayout decode(const ConstantDataArray &array) {
  SmallVector<std::uint32_t> numbers;
  while (numbers.size() < array.getNumElements())
    numbers.push_back(array.getElementAsInteger(numbers.size()));
  return {{numbers.begin() + 3, numbers.end()}, numbers[0], numbers[1], numbers[2]};
}

// An inlined function keeps a copy for armed calls, and an assembler takes no label twice.
bool definesLabel(const Instruction &instruction) {
  static const Regex label("(^|[;\n])[ \t]*[A-Za-z_.][A-Za-z0-9_.]*:");
  const auto *call = dyn_cast<CallBase>(&instruction);
  const auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  return assembly && label.match(assembly->getAsmString());
}

// The function that armed calls reach.
Function &outOfLineCopy(Function &function) {
  if (!function.hasAvailableExternallyLinkage())
    return function;
  // The real definition may exist nowhere.
  ValueToValueMapTy mapping;
  Function *copy = CloneFunction(&function, mapping);
  copy->setName("__weft_body." + function.getName());
  copy->setLinkage(GlobalValue::InternalLinkage);
  return *copy;
}

void returnFrom(IRBuilderBase &builder, CallInst *call) {
  call->setTailCallKind(mayBeTailCall(*call) ? CallInst::TCK_Tail : CallInst::TCK_NoTail);
  if (call->getFunction()->doesNotThrow())
    call->setDoesNotThrow();
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

// Returns the twin.
Function *addTest(Function &function, const SiteGlobals &site, const FrameLayout &layout,
                  Constant *address) {
  LLVMContext &context = function.getContext();
  BasicBlock *entry = &function.getEntryBlock();
  BasicBlock *body = entry->splitBasicBlock(afterAllocas(function));
  BasicBlock *armed = BasicBlock::Create(context, "", &function);
  entry->getTerminator()->eraseFromParent();
  IRBuilder<> builder(entry);
  builder.SetCurrentDebugLocation(openingLine(function));
  builder.CreateCondBr(isOpen(builder, site.state), armed, body, rarelyTrue(context));

  builder.SetInsertPoint(armed);
  CallInst *call = forwardToTwin(builder, layout, site.site, address);
  call->addFnAttr(Attribute::NoMerge);
  returnFrom(builder, call);
  return call->getCalledFunction();
}

void addGate(Function &function, const SiteGlobals &site, const FrameLayout &layout) {
  if (any_of(instructions(function), definesLabel))
    keepOutOfLine(function);
  Function &copy = outOfLineCopy(function);
  // Inlined gates refer to it from anywhere, so it must not be a private name in a group that the
  // linker may discard.
  Constant *address = copy.hasComdat() ? &copy : addressOfThisCopy(copy);
  leaveNote(copy, GateNote, {site.state, site.site, addTest(copy, site, layout, address), &copy});
  if (&copy != &function)
    addTest(function, site, layout, address);
}

struct Gate {
  Function *function;
  SiteGlobals site;
  Function *twin;
};

SmallVector<Gate> takeGates(Module &module) {
  SmallVector<Gate> gates;
  for (Function &function : module)
    if (const MDNode *note = function.getMetadata(GateNote)) {
      function.setMetadata(GateNote, nullptr);
      const Gate gate{&function,
                      {operandOf<GlobalVariable>(*note, 1), operandOf<GlobalVariable>(*note, 0)},
                      operandOf<Function>(*note, 2)};
      if (operandOf<Constant>(*note, 3) == &function && gate.site.site && gate.twin)
        gates.push_back(gate);
    }
  return gates;
}

using Tests = SmallVector<LoadInst *, 2>;

// The first test of its own state that a call makes is the function's own gate. Later ones are
// recursive calls that were inlined, or that became a loop.
void removeOwnGate(Function &function, const Tests &tests) {
  IntegerType *byte = Type::getInt8Ty(function.getContext());
  Constant *ignore = ConstantInt::get(byte, 0);
  Constant *heed = ConstantInt::getAllOnesValue(byte);
  MapVector<BasicBlock *, LoadInst *> firsts;
  for (LoadInst *test : tests)
    if (LoadInst *&first = firsts[test->getParent()]; !first || test->comesBefore(first))
      first = test;

  BasicBlock *entry = &function.getEntryBlock();
  SSAUpdater masks;
  masks.Initialize(byte, "");
  masks.AddAvailableValue(entry, ignore);
  for (const auto &[block, test] : firsts)
    masks.AddAvailableValue(block, heed);
  for (const auto &[block, test] : firsts) {
    Value *mask = block == entry ? ignore : masks.GetValueInMiddleOfBlock(block);
    if (mask == ignore) {
      replaceAndRecursivelySimplify(test, ignore);
      test->eraseFromParent();
    } else if (mask != heed) {
      auto *masked =
          BinaryOperator::CreateAnd(mask, mask, "", insertionPoint(std::next(test->getIterator())));
      test->replaceAllUsesWith(masked);
      masked->setOperand(0, test);
    }
  }
}

void removeDeadBranches(Function &function) {
  for (BasicBlock &block : function)
    ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  // A call that is cut off from its return would not become a jump.
  for (BasicBlock &block : make_early_inc_range(function))
    if (MergeBlockIntoPredecessor(&block) && function.hasOptNone())
      break;
}

// Whether plain Clang would have dropped it, having inlined every call.
bool servesOnlyArmedCalls(const Function &function) {
  return function.isDiscardableIfUnused() && all_of(function.uses(), [](const Use &use) {
           const auto *call = dyn_cast<CallBase>(use.getUser());
           return call && call->getCalledFunction() &&
                  isTwinOfFunctions(*call->getCalledFunction()) &&
                  use.getOperandNo() + 1 == call->arg_size();
         });
}

using States = SmallPtrSet<Value *, 32>;

// An open gate calls its function, which is right whether that is armed or not. So code that need
// not be fast needs none of the bodies that were inlined into it.
void openGatesIn(Function &function, const States &states,
                 function_ref<bool(const BasicBlock &)> needsNoSpeed) {
  Tests tests;
  for (Instruction &instruction : instructions(function))
    if (auto *test = dyn_cast<LoadInst>(&instruction))
      if (states.contains(test->getPointerOperand()) && needsNoSpeed(*test->getParent()))
        tests.push_back(test);
  if (tests.empty())
    return;
  for (LoadInst *test : tests) {
    replaceAndRecursivelySimplify(test, ConstantInt::get(test->getType(), GateNeedsFrame));
    test->eraseFromParent();
  }
  removeDeadBranches(function);
  for (BasicBlock &block : function)
    SimplifyInstructionsInBlock(&block);
}

void shrinkArmedCopy(Function &function, const States &states) {
  function.addFnAttr(Attribute::OptimizeForSize);
  function.addFnAttr(Attribute::MinSize);
  // The linker must not choose it for another object's dormant calls.
  if (!function.hasLocalLinkage()) {
    function.setName(function.getName() + ".armed");
    shareWithinBinary(function, /*mustDropCopies=*/true);
  }
  openGatesIn(function, states, [](const BasicBlock &) { return true; });
}

// As __builtin_expect marks it, or a gate.
bool isUnlikely(const BasicBlock &from, const BasicBlock &to) {
  constexpr std::uint64_t Odds = 1000;
  const auto *branch = dyn_cast<BranchInst>(from.getTerminator());
  std::uint64_t taken = 0, other = 0;
  if (!branch || !branch->isConditional() || !extractBranchWeights(*branch, taken, other))
    return false;
  if (branch->getSuccessor(0) != &to)
    std::swap(taken, other);
  return taken * Odds < other;
}

using Blocks = SmallPtrSet<const BasicBlock *, 32>;

// Those that only unlikely branches lead to. If the function cannot return without one, it is a
// long loop's exit, and what follows is not rare. `blocks` ends with the entry.
Blocks unlikelyBlocks(ArrayRef<const BasicBlock *> blocks) {
  Blocks usual{blocks.back()};
  SmallVector<const BasicBlock *> pending{blocks.back()};
  while (!pending.empty()) {
    const BasicBlock *block = pending.pop_back_val();
    for (const BasicBlock *next : successors(block))
      if (!isUnlikely(*block, *next) && usual.insert(next).second)
        pending.push_back(next);
  }
  Blocks unlikely;
  if (any_of(usual,
             [](const BasicBlock *block) { return isa<ReturnInst>(block->getTerminator()); }))
    for (const BasicBlock *block : blocks)
      if (!usual.contains(block))
        unlikely.insert(block);
  return unlikely;
}

// Code that runs only after an exception, on the way to one or to the program's end, or seldom.
void shrinkColdPaths(Function &function, const States &states) {
  const SmallVector<const BasicBlock *> blocks(post_order(&function));
  Blocks doomed;
  for (const BasicBlock *block : blocks)
    if (!isa<ReturnInst>(block->getTerminator()) &&
        all_of(successors(block),
               [&](const BasicBlock *next) { return next->isEHPad() || doomed.contains(next); }))
      doomed.insert(block);
  const Blocks unlikely = unlikelyBlocks(blocks);
  openGatesIn(function, states, [&](const BasicBlock &block) {
    return doomed.contains(&block) || unlikely.contains(&block);
  });
}

// Replaces `twin(arguments..., site, function)` with `function(arguments...)`.
void callFunctionInstead(CallBase &call) {
  const unsigned count = call.arg_size() - 2;
  auto *type =
      FunctionType::get(call.getType(), call.getFunctionType()->params().take_front(count), false);
  const SmallVector<Value *> arguments(call.arg_begin(), call.arg_begin() + count);
  const FunctionCallee callee(type, call.getArgOperand(count + 1));
  IRBuilder<> builder(&call);
  CallBase *direct;
  if (auto *invoke = dyn_cast<InvokeInst>(&call)) {
    direct =
        builder.CreateInvoke(callee, invoke->getNormalDest(), invoke->getUnwindDest(), arguments);
  } else {
    direct = builder.CreateCall(callee, arguments);
    cast<CallInst>(direct)->setTailCallKind(cast<CallInst>(call).getTailCallKind());
  }
  LLVMContext &context = call.getContext();
  direct->setCallingConv(call.getCallingConv());
  direct->setAttributes(call.getAttributes()
                            .removeParamAttributes(context, count)
                            .removeParamAttributes(context, count + 1)
                            .removeFnAttribute(context, Attribute::NoMerge));
  call.replaceAllUsesWith(direct);
  call.eraseFromParent();
}

// Where machine code cannot hold the gate, a new function takes this one's name and holds it.
void addWrapper(const Gate &gate) {
  Function &body = *gate.function;
  LLVMContext &context = body.getContext();
  Function *wrapper = Function::Create(body.getFunctionType(), body.getLinkage(),
                                       body.getAddressSpace(), "", body.getParent());
  wrapper->copyAttributesFrom(&body);
  wrapper->setPersonalityFn(nullptr);
  wrapper->setComdat(body.getComdat());
  wrapper->takeName(&body);
  body.replaceUsesWithIf(wrapper, [](const Use &use) { return !isa<BlockAddress>(use.getUser()); });
  // What lies around the entry, or describes the address, belongs to the name.
  for (const unsigned kind :
       {LLVMContext::MD_type, LLVMContext::MD_kcfi_type, LLVMContext::MD_func_sanitize}) {
    SmallVector<MDNode *> notes;
    body.getMetadata(kind, notes);
    for (MDNode *note : notes)
      wrapper->addMetadata(kind, *note);
    body.eraseMetadata(kind);
  }
  body.setPrefixData(nullptr);
  body.setPrologueData(nullptr);
  for (const char *name : {"patchable-function-entry", "patchable-function-prefix"})
    body.removeFnAttr(name);
  for (const char *name : {"instrument-function-entry-inlined", "instrument-function-exit-inlined",
                           "fentry-call", "function-instrument", "xray-instruction-threshold"})
    wrapper->removeFnAttr(name);
  markAsScaffolding(*wrapper);
  wrapper->removeFnAttr(Attribute::NoReturn);
  body.setName(wrapper->getName() + ".body");
  body.setLinkage(GlobalValue::InternalLinkage);

  IRBuilder<> builder(BasicBlock::Create(context, "", wrapper));
  BasicBlock *armed = BasicBlock::Create(context, "", wrapper);
  BasicBlock *dormant = BasicBlock::Create(context, "", wrapper);
  builder.CreateCondBr(isOpen(builder, gate.site.state), armed, dormant, rarelyTrue(context));
  SmallVector<Value *> arguments(make_pointer_range(wrapper->args()));
  const auto forward = [&](BasicBlock *block, Function &callee) {
    builder.SetInsertPoint(block);
    CallInst *call = builder.CreateCall(&callee, arguments);
    call->setCallingConv(callee.getCallingConv());
    call->setAttributes(callee.getAttributes().removeFnAttributes(context));
    returnFrom(builder, call);
  };
  forward(dormant, body);
  arguments.append({gate.site.site, &body});
  forward(armed, *gate.twin);
}

bool holdsGate(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &instruction) {
    const auto *test = dyn_cast<LoadInst>(&instruction);
    return test && test->isVolatile() &&
           test->getPointerOperand()->getName().starts_with(StatePrefix);
  });
}

} // namespace

void planGate(Function &function, const SiteGlobals &site, const FrameLayout &layout) {
  leaveNote(function, PlanNote, {site.state, site.site, encode(function.getContext(), layout)});
}

bool addGates(Module &module) {
  const unsigned kind = module.getContext().getMDKindID(PlanNote);
  bool added = false;
  for (Function &function : module)
    if (const MDNode *note = function.getMetadata(kind)) {
      function.setMetadata(kind, nullptr);
      addGate(function, {operandOf<GlobalVariable>(*note, 1), operandOf<GlobalVariable>(*note, 0)},
              decode(*operandOf<ConstantDataArray>(*note, 2)));
      added = true;
    }
  return added;
}

void withdrawLoopDemands(Function &function, FunctionAnalysisManager &analyses) {
  if (none_of(function, [](const BasicBlock &block) {
        return block.getTerminator()->hasMetadata(LLVMContext::MD_loop);
      }))
    return;
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (MDNode *hints = loop->getLoopID(); hints && any_of(loop->blocks(), holdsGate))
      loop->setLoopID(makePostTransformationMetadata(
          function.getContext(), hints,
          {"llvm.loop.vectorize.", "llvm.loop.interleave.", "llvm.loop.distribute.",
           "llvm.loop.unroll_and_jam.", "llvm.loop.unroll.enable", "llvm.loop.unroll.full",
           "llvm.loop.unroll.count"},
          {}));
}

void finishGates(Module &module) {
  const SmallVector<Gate> gates = takeGates(module);
  States states;
  for (const Gate &gate : gates) {
    Tests tests;
    for (User *user : gate.site.state->users())
      if (auto *test = dyn_cast<LoadInst>(user); test && test->getFunction() == gate.function)
        tests.push_back(test);
    removeOwnGate(*gate.function, tests);
    removeDeadBranches(*gate.function);
    states.insert(gate.site.state);
  }
  for (const Gate &gate : gates) {
    if (gate.function->hasOptNone())
      continue;
    if (servesOnlyArmedCalls(*gate.function))
      shrinkArmedCopy(*gate.function, states);
    else
      shrinkColdPaths(*gate.function, states);
  }

  for (Function &twin : module)
    if (isTwinOfFunctions(twin))
      for (User *user : make_early_inc_range(twin.users()))
        callFunctionInstead(*cast<CallBase>(user));
  for (const Gate &gate : gates) {
    // A linker's optimiser must neither inline the function without its gate, nor trust its body.
    keepOutOfLine(*gate.function);
    gate.function->addFnAttr(Attribute::NoBuiltin);
    if (!addExactGate(*gate.function, gate.site, *gate.twin))
      addWrapper(gate);
  }
}

} // namespace weft
