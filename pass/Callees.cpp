#include "pass/Callees.h"

#include "pass/Compat.h"
#include "pass/Remarks.h"
#include "pass/weave/Emit.h"
#include "pass/weave/Survey.h"

#include <llvm/ADT/SmallPtrSet.h>

using namespace llvm;

namespace weft {
namespace {

// Clang gives this suffix to a header's inline version of a builtin, such as a fortified fread.
constexpr StringLiteral InlineSuffix = ".inline";

// What a library's header puts in place of a call. The source did not make the calls inside it.
bool isLibraryWrapper(const Function &function) {
  return function.getName().ends_with(InlineSuffix) ||
         (function.hasAvailableExternallyLinkage() && !function.getName().starts_with("_Z"));
}

// A call through a declaration without a prototype may disagree with the layout.
bool passesDeclaredParameters(const CallBase &call, const FunctionType &type) {
  return call.getType() == type.getReturnType() &&
         call.getFunctionType()->params().take_front(type.getNumParams()) == type.params() &&
         (call.getFunctionType()->isVarArg() || call.arg_size() == type.getNumParams());
}

bool isCallee(const Use &use) {
  const auto *call = dyn_cast<CallBase>(use.getUser());
  return call && call->isCallee(&use);
}

// Not an alias, a personality, an operand of assembly or an entry in one of LLVM's own tables.
bool takesAddress(const Use &use) {
  const User *user = use.getUser();
  if (const auto *call = dyn_cast<CallBase>(user))
    return !call->isCallee(&use) && !call->isInlineAsm();
  if (const auto *variable = dyn_cast<GlobalVariable>(user))
    return !variable->getName().starts_with("llvm.") && !variable->getName().starts_with("_ZT");
  if (isComparison(*user))
    return false;
  if (isa<ConstantAggregate, ConstantExpr>(user))
    return any_of(user->uses(), takesAddress);
  return isa<Instruction>(user);
}

// A pointer that came from unwoven code holds the function's own address.
void compareWithBoth(GlobalValue &callee, Function &forwarder) {
  for (User *user : SmallVector<User *>(callee.users())) {
    auto *test = dyn_cast<ICmpInst>(user);
    if (!test || !test->isEquality())
      continue;
    Instruction *other = test->clone();
    other->replaceUsesOfWith(&callee, &forwarder);
    IRBuilder<> builder(test->getNextNode());
    builder.Insert(other);
    Instruction *both = builder.Insert(BinaryOperator::Create(
        test->getPredicate() == ICmpInst::ICMP_EQ ? Instruction::Or : Instruction::And, test,
        other));
    test->replaceUsesWithIf(both, [&](const Use &use) { return use.getUser() != both; });
  }
}

class CalleeSelector {
public:
  CalleeSelector(Module &module, const Compilation &compilation, const Immediates &immediates,
                 Selection &selection)
      : module_(module), compilation_(compilation), immediates_(immediates), selection_(selection),
        isSweeping_(compilation.options.callsIsSweeping()) {
    for (const Target &target : selection.definitions)
      woven_.insert(target.function);
  }

  void consider(GlobalValue &callee) {
    const auto *function = dyn_cast<Function>(&callee);
    // A sweeping list is for the functions that are defined elsewhere.
    if (!callee.getValueType()->isFunctionTy() || callee.use_empty() || woven_.contains(&callee) ||
        (function && (function->isIntrinsic() || immediates_.copies.contains(function))) ||
        (isSweeping_ && !callee.isDeclaration() && !(function && isLibraryWrapper(*function))))
      return;
    StringRef symbol = callee.getName();
    const GlobalValue *declared =
        symbol.consume_back(InlineSuffix) ? module_.getNamedValue(symbol) : &callee;
    if (!declared)
      return;
    SourceTraits traits;
    Target target{nullptr, compilation_.describe(*declared, &traits)};
    if (!compilation_.options.calls.matches({target.info.facts()}) ||
        (compilation_.source && !traits.isKnown) || isVariantOfWoven(target.info))
      return;
    const char *obstacle = traits.exclusion;
    if (!obstacle && function)
      obstacle = immediates_.needInlining.contains(function) ? NeedsInlining
                                                             : findCalleeObstacle(*function);
    hook(callee, *declared, std::move(target), obstacle);
  }

  StandIns standIns;

private:
  // The other variants of a constructor or destructor forward to the one that is woven.
  bool isVariantOfWoven(const FunctionInfo &info) const {
    return StringRef(info.symbol).starts_with("_Z") &&
           any_of(selection_.definitions, [&](const Target &woven) {
             return woven.info.name == info.name && woven.info.parameters == info.parameters;
           });
  }

  void hook(GlobalValue &callee, const GlobalValue &declared, Target target, const char *obstacle) {
    const std::string &name = target.info.name;
    Function *standIn = makeStandIn(callee);
    for (Use &use : make_early_inc_range(callee.uses())) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      if (!isCallee(use) || isLibraryWrapper(*call->getFunction()) ||
          immediates_.copies.contains(call->getFunction()))
        continue;
      if (obstacle)
        warn(*call->getFunction(), name, obstacle);
      else if (call->isMustTailCall())
        warn(*call->getFunction(), name, "it is a guaranteed tail call");
      else if (!passesDeclaredParameters(*call, *standIn->getFunctionType()))
        warn(*call->getFunction(), name, "it does not match the function's prototype");
      else
        use.set(standIn);
    }
    if (!isSweeping_)
      hookPointers(callee, *standIn, name, obstacle);
    if (standIn->use_empty())
      return;

    target.function = standIn;
    target.callee = &callee;
    target.info.flags |= CallJoinPoint;
    addFrame(compilation_, declared, target);
    remarkWoven(*standIn, name, "calls");
    if (is_contained(selection_.declarations, &callee))
      selection_.declarations.push_back(standIn);
    selection_.callees.push_back(std::move(target));
  }

  Function *makeStandIn(GlobalValue &callee) {
    Function *standIn =
        Function::Create(cast<FunctionType>(callee.getValueType()), GlobalValue::ExternalLinkage,
                         callee.getAddressSpace(), "__weft_callee." + callee.getName(), &module_);
    if (const auto *code = dyn_cast_or_null<Function>(callee.getAliaseeObject());
        code && code->getFunctionType() == standIn->getFunctionType()) {
      standIn->setCallingConv(code->getCallingConv());
      standIn->setAttributes(code->getAttributes());
    }
    // Another file's function of this name must not share its site.
    if (callee.hasLocalLinkage() && !callee.getName().ends_with(InlineSuffix))
      standIn->setLinkage(GlobalValue::InternalLinkage);
    standIns.push_back({standIn, &callee});
    return standIn;
  }

  void hookPointers(GlobalValue &callee, Function &standIn, StringRef name, const char *obstacle) {
    if (!obstacle && standIn.isVarArg())
      obstacle = "it is variadic";
    else if (!obstacle && callee.hasExternalWeakLinkage())
      obstacle = "its address may be null";
    const bool isTaken = any_of(callee.uses(), takesAddress);
    if (obstacle && isTaken)
      warn(standIn, name, Twine("it may be made through a pointer, and ") + obstacle);
    if (obstacle || (!isTaken && none_of(callee.users(), IsaPred<ICmpInst>)))
      return;
    Function *forwarder = makeForwarder(callee, standIn);
    callee.replaceUsesWithIf(forwarder, takesAddress);
    compareWithBoth(callee, *forwarder);
  }

  Function *makeForwarder(const GlobalValue &callee, Function &standIn) {
    LLVMContext &context = module_.getContext();
    Function *forwarder = Function::createWithDefaultAttr(
        standIn.getFunctionType(), GlobalValue::InternalLinkage, callee.getAddressSpace(),
        "__weft_pointer." + GlobalValue::dropLLVMManglingEscape(callee.getName()), &module_);
    if (!callee.hasLocalLinkage())
      shareWithinBinary(*forwarder);
    forwarder->setCallingConv(standIn.getCallingConv());
    // Of what is said of the function, only how it takes its arguments holds for the forwarder.
    AttrBuilder own(context, forwarder->getAttributes().getFnAttrs());
    for (const char *name : {"target-cpu", "target-features", "min-legal-vector-width"})
      if (standIn.hasFnAttribute(name))
        own.addAttribute(standIn.getFnAttribute(name));
    const AttributeList passing = standIn.getAttributes().removeFnAttributes(context);
    forwarder->setAttributes(passing.addFnAttributes(context, own));
    selection_.declarations.push_back(forwarder);
    markAsScaffolding(*forwarder);
    // Control-flow integrity checks an indirect call's target by these.
    SmallVector<std::pair<unsigned, MDNode *>> notes;
    if (const auto *code = callee.getAliaseeObject())
      code->getAllMetadata(notes);
    for (const auto &[kind, note] : notes)
      if (kind == LLVMContext::MD_type || kind == LLVMContext::MD_kcfi_type)
        forwarder->addMetadata(kind, *note);

    IRBuilder<> builder(BasicBlock::Create(context, "", forwarder));
    CallInst *call =
        builder.CreateCall(&standIn, SmallVector<Value *>(make_pointer_range(forwarder->args())));
    call->setCallingConv(standIn.getCallingConv());
    call->setAttributes(passing);
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
    return forwarder;
  }

  void warn(const Function &place, StringRef name, const Twine &reason) const {
    if (isSweeping_)
      remarkSkipped(place, name, reason.str());
    else if (compilation_.source)
      compilation_.source->warn(place, cannotHook(name, reason));
    else
      errs() << "warning: weft: " << cannotHook(name, reason) << '\n';
  }

  Module &module_;
  const Compilation &compilation_;
  const Immediates &immediates_;
  Selection &selection_;
  const bool isSweeping_;
  SmallPtrSet<const GlobalValue *, 32> woven_;
};

} // namespace

StandIns selectCallees(Module &module, const Compilation &compilation, const Immediates &immediates,
                       Selection &selection) {
  const Options &options = compilation.options;
  if (options.calls.empty())
    return {};
  CalleeSelector selector(module, compilation, immediates, selection);
  for (GlobalValue *callee : SmallVector<GlobalValue *>(make_pointer_range(module.global_values())))
    selector.consider(*callee);

  const std::string &terms = options.text(CompileKey::Calls);
  // The runtime does not read a compilation's rules files, and their paths would vary.
  const std::string recorded = terms.find('@') == std::string::npos ? terms : "all";
  selection.unwovenCopies.push_back(
      {nullptr,
       {.symbol = "__weft_calls", .signature = recorded, .flags = UnwovenCopy | CallJoinPoint}});
  return std::move(selector.standIns);
}

void removeStandIns(const StandIns &standIns) {
  for (const auto &[declaration, callee] : standIns) {
    declaration->replaceAllUsesWith(callee);
    declaration->eraseFromParent();
  }
}

} // namespace weft
