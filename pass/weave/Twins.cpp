#include "pass/weave/Twins.h"

#include "pass/weave/CallFrame.h"
#include "pass/weave/Emit.h"
#include "pass/weave/InPlace.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft {
namespace {

// On a twin's declaration: its Shape. On a function with a gate: its state and its address.
constexpr char TwinNote[] = "weft.twin";
constexpr char GateNote[] = "weft.gate";

// A twin's last two parameters.
constexpr unsigned ExtraParameters = 2;

// What a twin's type does not say about it.
struct Shape {
  FrameLayout layout;
  // For a variadic body, how many of the arguments it declares.
  std::optional<std::uint32_t> namedParameters;
  bool isForCallJoinPoint = false;

  SmallVector<std::uint32_t> toNumbers() const {
    SmallVector<std::uint32_t> numbers{layout.resultOffset,
                                       layout.size,
                                       layout.alignment,
                                       namedParameters.has_value(),
                                       namedParameters.value_or(0),
                                       isForCallJoinPoint};
    append_range(numbers, layout.argumentOffsets);
    return numbers;
  }

  static Shape fromNumbers(ArrayRef<std::uint32_t> numbers) {
    return {{numbers.drop_front(6).vec(), numbers[0], numbers[1], numbers[2]},
            numbers[3] ? std::optional(numbers[4]) : std::nullopt,
            numbers[5] != 0};
  }
};

// Those that decide where a value is passed. The others are promises that advice need not keep.
AttributeSet passingAttributes(LLVMContext &context, AttributeSet all) {
  AttrBuilder kept(context);
  for (const Attribute::AttrKind kind :
       {Attribute::ZExt, Attribute::SExt, Attribute::InReg, Attribute::ByVal, Attribute::StructRet,
        Attribute::StackAlignment, Attribute::Nest, Attribute::SwiftSelf, Attribute::SwiftAsync})
    if (all.hasAttribute(kind))
      kept.addAttribute(all.getAttribute(kind));
  if (all.hasAttribute(Attribute::ByVal))
    kept.addAlignmentAttr(all.getAlignment());
  return AttributeSet::get(context, kept);
}

AttributeList passingAttributes(LLVMContext &context, AttributeList all, unsigned count) {
  SmallVector<AttributeSet> parameters;
  for (unsigned index = 0; index < count; ++index)
    parameters.push_back(passingAttributes(context, all.getParamAttrs(index)));
  return AttributeList::get(context, {}, passingAttributes(context, all.getRetAttrs()), parameters);
}

// These decide which registers hold vectors, and which instructions a twin may and must have.
AttrBuilder machineAttributes(const Function &function) {
  AttrBuilder kept(function.getContext());
  for (const char *name : {"target-cpu", "target-features", "target-abi", "use-soft-float",
                           "probe-stack", "branch-target-enforcement", "sign-return-address",
                           "sign-return-address-key", "guarded-control-stack"})
    if (function.hasFnAttribute(name))
      kept.addAttribute(function.getFnAttribute(name));
  return kept;
}

// Twins with equal names must be interchangeable, whichever object files they come from.
std::string twinName(const FunctionType &type, AttributeList attributes, CallingConv::ID convention,
                     ArrayRef<std::uint32_t> shape, const DataLayout &dataLayout) {
  std::string key;
  raw_string_ostream stream(key);
  stream << convention << type;
  attributes.print(stream);
  interleaveComma(shape, stream);
  // The name of a struct says nothing of its contents.
  for (unsigned index = 0; index < type.getNumParams(); ++index)
    if (Type *copied = attributes.getParamByValType(index))
      stream << ' ' << dataLayout.getTypeAllocSize(copied);
  const auto describeParts = [&](Type *whole) {
    if (whole->isStructTy())
      for (const Type *part : whole->subtypes())
        stream << *part;
  };
  for_each(type.subtypes(), describeParts);
  return "__weft_twin_" + utohexstr(xxh3_64bits(key));
}

// Emits a call that stands for `body(arguments...)`, made with the given attributes.
CallInst *callTwin(IRBuilderBase &builder, Type *result, SmallVector<Value *> arguments,
                   AttributeList attributes, CallingConv::ID convention, const Shape &shape,
                   Constant *site, Constant *body) {
  LLVMContext &context = builder.getContext();
  Module &module = moduleOf(builder);
  const AttributeList passing = passingAttributes(context, attributes, arguments.size());
  const AttributeList declared =
      passing.addFnAttributes(context, machineAttributes(*builder.GetInsertBlock()->getParent()));
  arguments.append({site, body});
  auto *type = FunctionType::get(
      result, map_to_vector(arguments, [](const Value *value) { return value->getType(); }), false);

  const SmallVector<std::uint32_t> numbers = shape.toNumbers();
  const std::string name = twinName(*type, declared, convention, numbers, module.getDataLayout());
  Function *twin = module.getFunction(name);
  if (!twin) {
    twin = Function::Create(type, GlobalValue::ExternalLinkage, name, module);
    twin->setVisibility(GlobalValue::HiddenVisibility);
    twin->setCallingConv(convention);
    twin->setAttributes(declared);
    twin->setMetadata(
        TwinNote,
        MDNode::get(context, ConstantAsMetadata::get(ConstantDataArray::get(context, numbers))));
  }

  CallInst *call = builder.CreateCall(type, twin, arguments);
  call->setCallingConv(convention);
  call->setAttributes(passing);
  // The inliner should decide as it does without the gate.
  call->addFnAttr(Attribute::get(context, "call-inline-cost", "0"));
  return call;
}

// What the twin calls. Inlined gates refer to it from anywhere, so it must not be a private name
// in a group that the linker may discard.
Constant *bodyAddress(Function &function) {
  if (!function.hasAvailableExternallyLinkage())
    return function.hasComdat() ? &function : addressOfThisCopy(function);

  // The real definition may exist nowhere.
  ValueToValueMapTy mapping;
  Function *copy = CloneFunction(&function, mapping);
  copy->setName("__weft_body." + function.getName());
  copy->setLinkage(GlobalValue::InternalLinkage);
  return copy;
}

// Before anything that a second entry must not repeat, such as a profile counter. Unoptimised code
// first stores its arguments, since a debugger stops at the first line and reads them there.
BasicBlock::iterator placeForGate(Function &function) {
  BasicBlock::iterator place = afterAllocas(function);
  const auto savesArgument = [](const Instruction &instruction) {
    if (instruction.getDebugLoc())
      return false;
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
      return isa<AllocaInst>(store->getPointerOperand()->stripInBoundsOffsets());
    return isa<CastInst, GetElementPtrInst, LoadInst>(instruction);
  };
  if (function.hasOptNone() && function.getSubprogram())
    while (savesArgument(*place))
      ++place;
  return place;
}

// Variadic arguments lie after everything that the signature describes.
Shape shapeOf(const CallBase &call, const FrameLayout &declared) {
  Shape shape{.layout = declared, .isForCallJoinPoint = true};
  if (!call.getFunctionType()->isVarArg())
    return shape;
  shape.namedParameters = call.getFunctionType()->getNumParams();
  for (const Use &argument : drop_begin(call.args(), declared.argumentOffsets.size())) {
    shape.layout.argumentOffsets.push_back(shape.layout.size);
    shape.layout.size += call.getModule()->getDataLayout().getTypeAllocSize(argument->getType());
  }
  return shape;
}

Value *tokenAddress(IRBuilderBase &builder) {
  auto *token =
      cast<GlobalVariable>(moduleOf(builder).getOrInsertGlobal(hook::Token, builder.getPtrTy()));
  token->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return builder.CreateThreadLocalAddress(token);
}

// Fills `check`, which goes to `pass` if the twin is calling `body`, and else to `stop`. Returns
// the block from which `pass` is reached.
BasicBlock *checkToken(BasicBlock &check, Constant &body, BasicBlock &pass, BasicBlock &stop) {
  Function &function = *check.getParent();
  BasicBlock *take = BasicBlock::Create(function.getContext(), "", &function);
  IRBuilder<> builder(&check);
  builder.SetCurrentDebugLocation(openingLine(function));
  Value *token = tokenAddress(builder);
  Value *holder = unsanitized(builder.CreateLoad(builder.getPtrTy(), token));
  builder.CreateCondBr(builder.CreateICmpEQ(holder, &body), take, &stop);
  builder.SetInsertPoint(take);
  unsanitized(builder.CreateStore(Constant::getNullValue(builder.getPtrTy()), token));
  builder.CreateBr(&pass);
  return take;
}

// The branch of a gate that is still as addGate made it, and the index of its armed successor.
std::pair<BranchInst *, unsigned> plainBranchOn(LoadInst &state) {
  auto *test = state.hasOneUse() ? dyn_cast<ICmpInst>(state.user_back()) : nullptr;
  if (!test || !test->isEquality() || !isa<ConstantPointerNull>(test->getOperand(1)) ||
      !test->hasOneUse())
    return {};
  auto *branch = dyn_cast<BranchInst>(test->user_back());
  if (!branch || branch->getParent() != state.getParent() ||
      branch->getSuccessor(0) == branch->getSuccessor(1))
    return {};
  return {branch, test->getPredicate() == ICmpInst::ICMP_NE ? 0 : 1};
}

void addTokenCheck(LoadInst &state, Constant &body) {
  BasicBlock *gate = state.getParent();
  BasicBlock *check = BasicBlock::Create(state.getContext(), "", gate->getParent());

  if (const auto [branch, armedSide] = plainBranchOn(state); branch) {
    BasicBlock *armed = branch->getSuccessor(armedSide);
    BasicBlock *dormant = branch->getSuccessor(1 - armedSide);
    branch->setSuccessor(armedSide, check);
    armed->replacePhiUsesWith(gate, check);
    BasicBlock *take = checkToken(*check, body, *dormant, *armed);
    for (PHINode &merged : dormant->phis())
      merged.addIncoming(merged.getIncomingValueForBlock(gate), take);
    return;
  }

  // The optimiser has reshaped the test, so the token changes the value that it tests.
  BasicBlock *rest = gate->splitBasicBlock(std::next(state.getIterator()));
  PHINode *seen = PHINode::Create(state.getType(), 3, "", rest->begin());
  state.replaceAllUsesWith(seen);
  gate->getTerminator()->eraseFromParent();
  IRBuilder<> builder(gate);
  builder.CreateCondBr(builder.CreateIsNotNull(&state), check, rest,
                       rarelyTrue(state.getContext()));
  seen->addIncoming(&state, gate);
  seen->addIncoming(&state, check);
  seen->addIncoming(Constant::getNullValue(state.getType()),
                    checkToken(*check, body, *rest, *rest));
}

// Only the function's own gate needs one: the twin never calls a copy that was inlined elsewhere.
void addTokenChecks(Function &function, const MDNode &note) {
  auto *state = mdconst::extract_or_null<Constant>(note.getOperand(0));
  auto *body = mdconst::extract_or_null<Constant>(note.getOperand(1));
  if (!state || !body)
    return;
  for (User *user : SmallVector<User *>(state->users()))
    if (auto *load = dyn_cast<LoadInst>(user); load && load->getFunction() == &function)
      addTokenCheck(*load, *body);
}

// Writes the two functions of runtime/entry/Hooks.h for one shape.
class TwinWriter {
public:
  TwinWriter(Function &twin, Shape shape)
      : twin_(twin), shape_(std::move(shape)), builder_(twin.getContext()),
        parameters_(twin.getFunctionType()->params().drop_back(ExtraParameters)) {}

  void write() {
    shareWithinBinary(twin_);
    markAsScaffolding(twin_);
    Function *proceed = writeProceed();

    start(twin_);
    Value *address = CallFrame::allocate(builder_, shape_.layout);
    const CallFrame frame(builder_, shape_.layout, address);
    for (Argument &argument : drop_end(twin_.args(), ExtraParameters))
      frame.storeArgument(argument);
    Value *site = twin_.getArg(parameters_.size());
    Value *body = twin_.getArg(parameters_.size() + 1);
    runCall(address, body, hook::Enter,
            {address, site, body, CallFrame::stackPosition(builder_), proceed});
    frame.returnResult(twin_.getReturnType());
    addCleanUp(twin_, address);
  }

private:
  Function *writeProceed() {
    auto *type = FunctionType::get(builder_.getVoidTy(), {builder_.getPtrTy()}, false);
    Function *proceed = Function::Create(type, GlobalValue::InternalLinkage,
                                         twin_.getName() + "_proceed", twin_.getParent());
    proceed->addFnAttrs(AttrBuilder(twin_.getContext(), twin_.getAttributes().getFnAttrs()));
    proceed->setComdat(twin_.getComdat());
    start(*proceed);
    Value *address = proceed->getArg(0);
    runCall(address, builder_.CreateLoad(builder_.getPtrTy(), address), hook::Proceed, {address});
    builder_.CreateRetVoid();
    addCleanUp(*proceed, address);
    return proceed;
  }

  void start(Function &function) {
    builder_.SetInsertPoint(BasicBlock::Create(function.getContext(), "", &function));
  }

  void runCall(Value *address, Value *body, StringRef entryHook, ArrayRef<Value *> hookArguments) {
    Function *function = builder_.GetInsertBlock()->getParent();
    BasicBlock *run = BasicBlock::Create(builder_.getContext(), "", function);
    BasicBlock *leave = BasicBlock::Create(builder_.getContext(), "", function);
    builder_.CreateCondBr(callHook(builder_, entryHook, hookArguments, builder_.getInt1Ty()), run,
                          leave);
    builder_.SetInsertPoint(run);
    callBody(CallFrame(builder_, shape_.layout, address), body);
    builder_.CreateBr(leave);
    builder_.SetInsertPoint(leave);
    callHook(builder_, hook::Leave, {address});
  }

  void callBody(const CallFrame &frame, Value *body) {
    SmallVector<Value *> arguments;
    for (Type *type : parameters_)
      arguments.push_back(frame.loadArgument(arguments.size(), type));
    auto *type = FunctionType::get(
        twin_.getReturnType(),
        parameters_.take_front(shape_.namedParameters.value_or(parameters_.size())),
        shape_.namedParameters.has_value());

    // If the callee is woven too, its gate must not take this for a call from its own twin.
    if (shape_.isForCallJoinPoint)
      builder_.CreateStore(Constant::getNullValue(builder_.getPtrTy()), tokenAddress(builder_));
    CallInst *call = builder_.CreateCall(type, body, arguments);
    call->setCallingConv(twin_.getCallingConv());
    call->setAttributes(twin_.getAttributes().removeFnAttributes(twin_.getContext()));
    if (!call->getType()->isVoidTy())
      frame.storeResult(call, twin_.getAttributes());
  }

  static void addCleanUp(Function &function, Value *address) {
    onUnwind(function, [&](IRBuilderBase &builder, Value *exception) {
      callHook(builder, hook::Unwind, {address, exception});
    });
  }

  Function &twin_;
  Shape shape_;
  IRBuilder<> builder_;
  ArrayRef<Type *> parameters_;
};

Shape readShape(const MDNode &note) {
  const auto *array = mdconst::extract<ConstantDataArray>(note.getOperand(0));
  SmallVector<std::uint32_t> numbers;
  while (numbers.size() < array->getNumElements())
    numbers.push_back(array->getElementAsInteger(numbers.size()));
  return Shape::fromNumbers(numbers);
}

} // namespace

void addGate(Function &function, const SiteGlobals &site, const FrameLayout &layout) {
  LLVMContext &context = function.getContext();
  Constant *address = bodyAddress(function);
  function.setMetadata(GateNote, MDNode::get(context, {ValueAsMetadata::get(site.state),
                                                       ValueAsMetadata::get(address)}));

  BasicBlock *entry = &function.getEntryBlock();
  BasicBlock *body = entry->splitBasicBlock(placeForGate(function));
  BasicBlock *armed = BasicBlock::Create(context, "", &function);
  entry->getTerminator()->eraseFromParent();
  IRBuilder<> builder(entry);
  builder.SetCurrentDebugLocation(openingLine(function));
  builder.CreateCondBr(isSet(builder, builder.getPtrTy(), site.state), armed, body,
                       rarelyTrue(context));

  builder.SetInsertPoint(armed);
  CallInst *call = callTwin(
      builder, function.getReturnType(), SmallVector<Value *>(make_pointer_range(function.args())),
      function.getAttributes(), function.getCallingConv(), {layout}, site.site, address);
  call->setTailCall();
  if (function.doesNotThrow())
    call->setDoesNotThrow();
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
}

void addGateAtCall(CallBase &call, const SiteGlobals &site, const FrameLayout &layout) {
  LLVMContext &context = call.getContext();
  auto *invoke = dyn_cast<InvokeInst>(&call);
  BasicBlock *gate = call.getParent();
  BasicBlock *direct = gate->splitBasicBlock(call.getIterator());
  BasicBlock *after = invoke ? SplitEdge(direct, invoke->getNormalDest())
                             : direct->splitBasicBlock(std::next(call.getIterator()));
  BasicBlock *armed = BasicBlock::Create(context, "", gate->getParent());
  gate->getTerminator()->eraseFromParent();
  IRBuilder<> builder(gate);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  builder.CreateCondBr(isSet(builder, builder.getPtrTy(), site.state), armed, direct,
                       rarelyTrue(context));

  builder.SetInsertPoint(armed);
  CallInst *advised = callTwin(builder, call.getType(), SmallVector<Value *>(call.args()),
                               call.getAttributes(), call.getCallingConv(), shapeOf(call, layout),
                               site.site, cast<Constant>(call.getCalledOperand()));
  if (call.doesNotThrow())
    advised->setDoesNotThrow();
  builder.CreateBr(after);
  if (!call.use_empty()) {
    PHINode *result = PHINode::Create(call.getType(), 2, "", after->begin());
    call.replaceAllUsesWith(result);
    result->addIncoming(&call, direct);
    result->addIncoming(advised, armed);
  }
  if (invoke) {
    changeToInvokeAndSplitBasicBlock(advised, invoke->getUnwindDest());
    for (PHINode &merged : invoke->getUnwindDest()->phis())
      merged.addIncoming(merged.getIncomingValueForBlock(direct), armed);
  }
}

void finishGates(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    if (const MDNode *note = function.getMetadata(GateNote)) {
      function.setMetadata(GateNote, nullptr);
      addTokenChecks(function, *note);
    } else if (const MDNode *shape = function.getMetadata(TwinNote)) {
      function.setMetadata(TwinNote, nullptr);
      if (function.use_empty())
        function.eraseFromParent();
      else
        TwinWriter(function, readShape(*shape)).write();
    }
  }
}

} // namespace weft
