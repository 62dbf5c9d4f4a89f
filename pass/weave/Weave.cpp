#include "pass/weave/Weave.h"

#include "pass/weave/Emit.h"
#include "pass/weave/ExactGates.h"
#include "pass/weave/Exceptions.h"
#include "pass/weave/InPlace.h"
#include "pass/weave/Jumps.h"
#include "pass/weave/MachineGate.h"
#include "pass/weave/SavedRegisters.h"
#include "pass/weave/Sites.h"
#include "pass/weave/Survey.h"
#include "pass/weave/Twins.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft {
namespace {

// On the module: weaveLate has yet to run, and what it must know.
constexpr char PendingNote[] = "weft.pending";
constexpr char BranchGateNote[] = "weft.branch";
// On a function: the facts for a site that weaveLate makes.
constexpr char FactsNote[] = "weft.facts";

void leaveFacts(Function &function, const FunctionInfo &info) {
  LLVMContext &context = function.getContext();
  const FunctionFacts facts = info.facts();
  SmallVector<Metadata *, 16> fields;
  for (const auto member : FunctionTexts)
    fields.push_back(MDString::get(context, facts.*member));
  for (const std::uint32_t number : {facts.line, facts.flags})
    fields.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), number)));
  function.setMetadata(FactsNote, MDNode::get(context, fields));
}

std::optional<FunctionInfo> takeFacts(Function &function) {
  const MDNode *note = function.getMetadata(FactsNote);
  if (!note)
    return std::nullopt;
  function.setMetadata(FactsNote, nullptr);
  const MDOperand *field = note->op_begin();
  std::array<std::string, FunctionTexts.size()> texts;
  FunctionFacts facts;
  for (auto [member, text] : zip(FunctionTexts, texts)) {
    text = cast<MDString>(*field++)->getString();
    facts.*member = text.c_str();
  }
  facts.line = mdconst::extract<ConstantInt>(field[0])->getZExtValue();
  facts.flags = mdconst::extract<ConstantInt>(field[1])->getZExtValue();
  return FunctionInfo::copyOf(facts);
}

// By name, since each LLVM knows only some of them.
AttributeMask maskOf(std::initializer_list<StringRef> names) {
  AttributeMask mask;
  for (const StringRef name : names) {
    if (const Attribute::AttrKind kind = Attribute::getAttrKindFromName(name))
      mask.addAttribute(kind);
    else
      mask.addAttribute(name);
  }
  return mask;
}

// What callers may assume of a function, and advice makes untrue. With these left on, calls would
// be merged or dropped, and checks of an injected result folded away.
class Promises {
public:
  template <class FunctionOrCall> void removeFrom(FunctionOrCall &holder) const {
    holder.removeFnAttrs(ofFunction_);
    holder.removeRetAttrs(ofResult_);
    for (unsigned index = 0; index < holder.arg_size(); ++index)
      holder.removeParamAttrs(index, ofParameter_);
  }

private:
  AttributeMask ofFunction_ =
      maskOf({"memory", "willreturn", "speculatable", "nofree", "nosync", "norecurse", "nocallback",
              "allocsize", "allockind", "alloc-family"});
  AttributeMask ofResult_ = maskOf({"nonnull", "dereferenceable", "dereferenceable_or_null",
                                    "align", "noalias", "range", "nofpclass"});
  AttributeMask ofParameter_ = maskOf({"returned", "readnone", "readonly", "writeonly", "nocapture",
                                       "captures", "allocalign", "allocptr"});
};

void removePromises(Module &module, const Selection &selection) {
  SmallPtrSet<Value *, 32> exact(selection.declarations.begin(), selection.declarations.end());
  for (const Target &target : selection.definitions)
    if (!(target.info.flags & Light))
      exact.insert(target.function);
  if (exact.empty())
    return;

  const Promises promises;
  for (Function &function : module) {
    if (exact.contains(&function))
      promises.removeFrom(function);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        if (exact.contains(call->getCalledOperand()->stripPointerCastsAndAliases()))
          promises.removeFrom(*call);
  }
}

// Every use of the callee is a call that can be hooked; see pass/Callees.h.
void weaveCallsTo(const Target &target, SiteWriter &sites) {
  Function &callee = *target.function;
  if (callee.use_empty())
    return;
  const SiteGlobals site = sites.addForInlinedGates(callee, target.info, target.resultDestructor);
  const ObjectSizes sizes(*target.callee);
  for (User *call : SmallVector<User *>(callee.users()))
    addGateAtCall(*cast<CallBase>(call), site, target.frame, sizes);
}

FunctionInfo withLinkage(const Target &target) {
  FunctionInfo info = target.info;
  if (GlobalValue::isInterposableLinkage(target.function->getLinkage()))
    info.flags |= Overridable;
  return info;
}

void weaveExact(const Target &target, SiteWriter &sites) {
  Function &function = *target.function;
  // The program's own strlen or malloc is not the one that the optimiser knows.
  if (!function.hasLocalLinkage() && !function.hasAvailableExternallyLinkage())
    function.addFnAttr(Attribute::NoBuiltin);

  FunctionInfo info = withLinkage(target);
  if (function.isPresplitCoroutine()) {
    // The part that resumes it inherits both of these.
    leaveFacts(function, info);
    keepOutOfLine(function);
  }
  const bool isInPlace = !function.isPresplitCoroutine() && needsHooksInPlace(function);
  if (isInPlace)
    info.flags |= CannotProceed | (makesGuaranteedTailCalls(function) ? MakesTailCalls : 0U);
  const SiteGlobals site = sites.addForInlinedGates(function, info, target.resultDestructor);
  labelBeforeInlining(function, *site.site);
  if (isInPlace)
    addHooksInPlace(function, site, &target.frame);
  else
    planGate(function, site, target.frame);
}

void weaveOptimised(Function &function, FunctionInfo info, bool patchGate, SiteWriter &sites) {
  // Splitting a coroutine leaves a function that starts it, and parts that resume and destroy it.
  const StringRef part = function.getName().rsplit('.').second;
  if (part == "destroy" || part == "cleanup" || (part != "resume" && !(info.flags & Light)))
    return;
  if (part == "resume") {
    info.symbol += ".resume";
    info.signature.clear();
    info.flags |= Resumption | CannotProceed;
  }
  if (makesGuaranteedTailCalls(function))
    info.flags |= MakesTailCalls;
  // Only light weaving has asked for code to be rewritten at run time.
  if (!addLightGate(function, info, patchGate && (info.flags & Light), sites))
    addHooksInPlace(function, sites.addForThisCopy(function, info), nullptr);
}

// These tell from their return address which binary is asking. After a tail call from an armed
// function, that would be the runtime.
void keepCallersOfLoader(Module &module) {
  for (const char *name : {"dlopen", "dlmopen", "dlsym", "dlvsym"})
    if (Function *callee = module.getFunction(name))
      for (User *user : callee->users())
        if (auto *call = dyn_cast<CallInst>(user); call && !call->isMustTailCall())
          call->setTailCallKind(CallInst::TCK_NoTail);
}

bool takeNote(Module &module, StringRef name) {
  NamedMDNode *note = module.getNamedMetadata(name);
  if (note)
    note->eraseFromParent();
  return note;
}

} // namespace

void weaveEarly(Module &module, const Selection &selection, bool patchGate) {
  if (!selection.weaving)
    return;
  module.getOrInsertNamedMetadata(PendingNote);
  if (any_of(module, [](const Function &function) { return function.hasComdat(); }))
    module.getOrInsertNamedMetadata(HasGroupsNote);
  if (!patchGate)
    module.getOrInsertNamedMetadata(BranchGateNote);

  SiteWriter sites(module);
  sites.addUnwovenCopies(selection.unwovenCopies);
  removePromises(module, selection);
  for (const Target &target : selection.callees)
    weaveCallsTo(target, sites);
  for (const Target &target : selection.definitions) {
    if (target.info.flags & Light)
      leaveFacts(*target.function, withLinkage(target));
    else
      weaveExact(target, sites);
  }
}

bool hasUnsplitCoroutines(const Module &module) {
  return any_of(module, [](const Function &function) {
    return function.isPresplitCoroutine() && function.hasMetadata(FactsNote);
  });
}

void weaveLate(Module &module) {
  if (!takeNote(module, PendingNote))
    return;
  const bool patchGate = !takeNote(module, BranchGateNote);

  addGates(module);
  keepCallersOfLoader(module);
  finishGates(module);
  SiteWriter sites(module);
  for (Function &function : module)
    if (std::optional<FunctionInfo> info = takeFacts(function);
        info && !function.isDeclarationForLinker())
      weaveOptimised(function, std::move(*info), patchGate, sites);
  addExceptionHooks(module);
  addJumpHooks(module);
  addUnwindHooksInPlace(module);
  defineTwins(module);
  limitSavedRegisters(module);
  sites.registerBinary();
  takeNote(module, HasGroupsNote);
}

} // namespace weft
