#include "pass/weave/Twins.h"

#include "pass/weave/CallFrame.h"
#include "pass/weave/Emit.h"
#include "pass/weave/InPlace.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft {
namespace {

// On a twin's declaration: its Shape.
constexpr char TwinNote[] = "weft.twin";

// The last two parameters of a twin that IR calls: the site and the body.
constexpr unsigned ExtraParameters = 2;

// What a twin's type does not say about it.
struct Shape {
  FrameLayout layout;
  // For a variadic body, how many of the arguments it declares.
  std::optional<std::uint32_t> namedParameters;
  bool isForCallJoinPoint = false;
  // Not zero for a twin that a stub reaches: how far the body lies from the stub's link.
  std::uint32_t bodyDistance = 0;

  SmallVector<std::uint32_t> toNumbers() const {
    SmallVector<std::uint32_t> numbers{layout.resultOffset,
                                       layout.size,
                                       layout.alignment,
                                       namedParameters.has_value(),
                                       namedParameters.value_or(0),
                                       isForCallJoinPoint,
                                       bodyDistance};
    append_range(numbers, layout.argumentOffsets);
    return numbers;
  }

  static Shape fromNumbers(ArrayRef<std::uint32_t> numbers) {
    return {{numbers.drop_front(7).vec(), numbers[0], numbers[1], numbers[2]},
            numbers[3] ? std::optional(numbers[4]) : std::nullopt,
            numbers[5] != 0,
            numbers[6]};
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
std::string twinName(const Module &module, const FunctionType &type, AttributeList attributes,
                     CallingConv::ID convention, ArrayRef<std::uint32_t> shape) {
  const DataLayout &dataLayout = module.getDataLayout();
  std::string key;
  raw_string_ostream stream(key);
  stream << WeaveVersion << ' ' << module.getOverrideStackAlignment() << ' ' << convention << type;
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

Function *declareTwin(Module &module, FunctionType *type, AttributeList attributes,
                      CallingConv::ID convention, const Shape &shape) {
  const SmallVector<std::uint32_t> numbers = shape.toNumbers();
  const std::string name = twinName(module, *type, attributes, convention, numbers);
  if (Function *known = module.getFunction(name))
    return known;
  LLVMContext &context = module.getContext();
  Function *twin = Function::Create(type, GlobalValue::ExternalLinkage, name, module);
  twin->setVisibility(GlobalValue::HiddenVisibility);
  twin->setCallingConv(convention);
  twin->setAttributes(attributes);
  twin->setMetadata(TwinNote, MDNode::get(context, ConstantAsMetadata::get(
                                                       ConstantDataArray::get(context, numbers))));
  return twin;
}

std::optional<Shape> shapeOf(const Function &twin) {
  const MDNode *note = twin.getMetadata(TwinNote);
  if (!note)
    return std::nullopt;
  const auto *array = mdconst::extract<ConstantDataArray>(note->getOperand(0));
  SmallVector<std::uint32_t> numbers;
  while (numbers.size() < array->getNumElements())
    numbers.push_back(array->getElementAsInteger(numbers.size()));
  return Shape::fromNumbers(numbers);
}

// Emits a call that stands for `body(arguments...)`, made with the given attributes.
CallInst *callTwin(IRBuilderBase &builder, Type *result, SmallVector<Value *> arguments,
                   AttributeList attributes, CallingConv::ID convention, const Shape &shape,
                   Constant *site, Constant *body) {
  LLVMContext &context = builder.getContext();
  const AttributeList passing = passingAttributes(context, attributes, arguments.size());
  const AttributeList declared =
      passing.addFnAttributes(context, machineAttributes(*builder.GetInsertBlock()->getParent()));
  arguments.append({site, body});
  auto *type = FunctionType::get(
      result, map_to_vector(arguments, [](const Value *value) { return value->getType(); }), false);

  CallInst *call = builder.CreateCall(
      declareTwin(moduleOf(builder), type, declared, convention, shape), arguments);
  call->setCallingConv(convention);
  call->setAttributes(passing);
  if (!mayBeTailCall(*call))
    call->setTailCallKind(CallInst::TCK_NoTail);
  // The inliner should decide as it does without the gate.
  call->addFnAttr(Attribute::get(context, "call-inline-cost", "0"));
  return call;
}

// Further arguments, such as variadic ones, lie after everything that the signature describes.
Shape shapeOf(const CallBase &call, ArrayRef<Value *> arguments, const FrameLayout &declared) {
  Shape shape{.layout = declared, .isForCallJoinPoint = true};
  if (call.getFunctionType()->isVarArg())
    shape.namedParameters = call.getFunctionType()->getNumParams();
  for (const Value *argument : arguments.drop_front(declared.argumentOffsets.size())) {
    shape.layout.argumentOffsets.push_back(shape.layout.size);
    shape.layout.size += call.getModule()->getDataLayout().getTypeAllocSize(argument->getType());
  }
  return shape;
}

// On the CPUs that have stubs, an int, a long and a pointer travel alike, in a whole register or
// word of stack. Where the frame has room, a twin moves the whole word, so far fewer are needed.
FunctionType *withWholeWords(const Function &twin, const FrameLayout &layout) {
  const DataLayout &dataLayout = twin.getParent()->getDataLayout();
  const AttributeList attributes = twin.getAttributes();
  SmallVector<Type *> types(twin.getFunctionType()->params().drop_back(ExtraParameters));
  SmallVector<std::uint32_t> offsets(layout.argumentOffsets.begin(), layout.argumentOffsets.end());
  types.push_back(twin.getReturnType());
  offsets.push_back(layout.resultOffset);

  const auto hasRoom = [&](std::size_t index) {
    const std::uint32_t begin = offsets[index], end = begin + sizeof(std::uint64_t);
    for (std::size_t other = 0; other < types.size(); ++other)
      if (other != index && !types[other]->isVoidTy() && offsets[other] < end &&
          offsets[other] + dataLayout.getTypeAllocSize(types[other]).getFixedValue() > begin)
        return false;
    return end <= layout.size;
  };
  Type *word = PointerType::getUnqual(twin.getContext());
  for (std::size_t index = 0; index < types.size(); ++index) {
    const AttributeSet own =
        index + 1 < types.size() ? attributes.getParamAttrs(index) : attributes.getRetAttrs();
    Type *&type = types[index];
    if ((type->isIntegerTy(32) || type->isIntegerTy(64)) && !own.hasAttributes() && hasRoom(index))
      type = word;
  }
  Type *result = std::exchange(types.back(), word); // the link follows the arguments
  return FunctionType::get(result, types, false);
}

// Writes the two functions of runtime/entry/Hooks.h for one shape.
class TwinWriter {
public:
  TwinWriter(Function &twin, Shape shape)
      : twin_(twin), shape_(std::move(shape)), builder_(twin.getContext()),
        extras_(shape_.bodyDistance != 0 ? 1 : ExtraParameters),
        parameters_(twin.getFunctionType()->params().drop_back(extras_)) {}

  void write() {
    shareWithinBinary(twin_);
    markAsScaffolding(twin_);
    twin_.addFnAttr(Attribute::OptimizeForSize);
    Function *proceed = writeProceed();

    start(twin_);
    Value *address = CallFrame::allocate(builder_, shape_.layout);
    const CallFrame frame(builder_, shape_.layout, address);
    for (Argument &argument : drop_end(twin_.args(), extras_))
      frame.storeArgument(argument);
    const auto [site, body] = siteAndBody();
    runCall(address, body, hook::Enter,
            {address, site, body, CallFrame::stackPosition(builder_), proceed});
    frame.returnResult(twin_.getReturnType());
    addCleanUp(twin_, address);
  }

private:
  std::pair<Value *, Value *> siteAndBody() {
    Value *first = twin_.getArg(parameters_.size());
    if (shape_.bodyDistance == 0)
      return {first, twin_.getArg(parameters_.size() + 1)};
    Value *toSite = builder_.CreateAlignedLoad(builder_.getInt32Ty(), first, Align(1));
    return {builder_.CreatePtrAdd(first, toSite),
            builder_.CreatePtrAdd(first, builder_.getInt32(shape_.bodyDistance))};
  }

  Function *writeProceed() {
    auto *type = FunctionType::get(builder_.getVoidTy(), {builder_.getPtrTy()}, false);
    Function *proceed = Function::Create(type, GlobalValue::InternalLinkage,
                                         twin_.getName() + "_proceed", twin_.getParent());
    proceed->addFnAttrs(AttrBuilder(twin_.getContext(), twin_.getAttributes().getFnAttrs()));
    proceed->addFnAttr(Attribute::OptimizeForSize);
    proceed->addFnAttr(Attribute::MinSize);
    markAsCalledByRuntime(*proceed);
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

    CallInst *call = builder_.CreateCall(type, body, arguments);
    call->setCallingConv(twin_.getCallingConv());
    call->setAttributes(
        passingAttributes(twin_.getContext(), twin_.getAttributes(), parameters_.size()));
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
  unsigned extras_;
  ArrayRef<Type *> parameters_;
};

} // namespace

CallInst *forwardToTwin(IRBuilderBase &builder, const FrameLayout &layout, Constant *site,
                        Constant *body) {
  Function &function = *builder.GetInsertBlock()->getParent();
  return callTwin(builder, function.getReturnType(),
                  SmallVector<Value *>(make_pointer_range(function.args())),
                  function.getAttributes(), function.getCallingConv(), {layout}, site, body);
}

bool isTwinOfFunctions(const Function &function) {
  const std::optional<Shape> shape = shapeOf(function);
  return shape && !shape->isForCallJoinPoint;
}

Function *twinForStubs(Function &twin, unsigned bodyDistance) {
  Shape shape = shapeOf(twin).value_or(Shape());
  shape.bodyDistance = bodyDistance;
  FunctionType *type = withWholeWords(twin, shape.layout);
  return declareTwin(*twin.getParent(), type,
                     twin.getAttributes().addParamAttribute(
                         twin.getContext(), type->getNumParams() - 1, Attribute::Nest),
                     twin.getCallingConv(), shape);
}

void addGateAtCall(CallBase &call, const SiteGlobals &site, const FrameLayout &layout,
                   const ObjectSizes &sizes) {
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
  builder.CreateCondBr(isOpen(builder, site.state), armed, direct, rarelyTrue(context));

  builder.SetInsertPoint(armed);
  const SmallVector<Value *> arguments = sizes.argumentsFor(call, builder);
  CallInst *advised =
      callTwin(builder, call.getType(), arguments, call.getAttributes(), call.getCallingConv(),
               shapeOf(call, arguments, layout), site.site, sizes.body());
  // `weft sweep` tells call sites apart by their return addresses.
  advised->setTailCallKind(CallInst::TCK_NoTail);
  advised->addFnAttr(Attribute::NoMerge);
  if (call.doesNotThrow())
    advised->setDoesNotThrow();
  builder.CreateBr(after);
  if (!call.use_empty()) {
    PHINode *result = PHINode::Create(call.getType(), 2, "", insertionPoint(after->begin()));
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

void defineTwins(Module &module) {
  for (Function &function : make_early_inc_range(module))
    if (std::optional<Shape> shape = shapeOf(function)) {
      function.setMetadata(TwinNote, nullptr);
      if (function.use_empty())
        function.eraseFromParent();
      else
        TwinWriter(function, std::move(*shape)).write();
    }
}

} // namespace weft
