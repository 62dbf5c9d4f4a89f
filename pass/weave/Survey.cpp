#include "pass/weave/Survey.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

using CallTest = function_ref<bool(const CallBase &)>;

bool isAlwaysInlined(const Function &function) {
  return function.hasFnAttribute(Attribute::AlwaysInline);
}

// Tests the function's calls, and those of the always_inline functions that `follows` lets in.
bool anyCall(const Function &function, CallTest test, CallTest follows) {
  SmallPtrSet<const Function *, 8> seen{&function};
  SmallVector<const Function *> pending{&function};
  while (!pending.empty())
    for (const Instruction &instruction : instructions(*pending.pop_back_val())) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (!call)
        continue;
      if (test(*call))
        return true;
      const Function *callee = call->getCalledFunction();
      if (callee && isAlwaysInlined(*callee) && follows(*call) && seen.insert(callee).second)
        pending.push_back(callee);
    }
  return false;
}

bool always(const CallBase &) { return true; }
bool never(const CallBase &) { return false; }

bool hasVariableArgument(const CallBase &call) {
  return any_of(call.args(), [](const Use &argument) { return !isa<Constant>(argument); });
}

bool asksAboutItsCaller(const CallBase &call) {
  return call.getIntrinsicID() == Intrinsic::is_constant ||
         call.getIntrinsicID() == Intrinsic::objectsize || call.hasFnAttr("dontcall-error") ||
         call.hasFnAttr("dontcall-warn");
}

bool readsFrame(const CallBase &call) {
  return is_contained<Intrinsic::ID>({Intrinsic::returnaddress, Intrinsic::addressofreturnaddress,
                                      Intrinsic::frameaddress, Intrinsic::sponentry,
                                      Intrinsic::eh_dwarf_cfa},
                                     call.getIntrinsicID());
}

bool readsCaller(const CallBase &call) {
  const bool isOwnFrame = call.getIntrinsicID() == Intrinsic::frameaddress &&
                          cast<Constant>(call.getArgOperand(0))->isNullValue();
  return readsFrame(call) && !isOwnFrame;
}

bool looksAtItsFrame(const Function &function) { return anyCall(function, readsFrame, always); }

bool unwindsByHand(const CallBase &call) {
  return is_contained<Intrinsic::ID>({Intrinsic::eh_return_i32, Intrinsic::eh_return_i64},
                                     call.getIntrinsicID());
}

bool fitsNoFrame(const Argument &argument) {
  return argument.getType()->isScalableTy() || argument.hasSwiftErrorAttr();
}

const char *findExactObstacle(const Function &function) {
  if (function.getReturnType()->isScalableTy() || any_of(function.args(), fitsNoFrame))
    return "its arguments or result have no fixed size; weave it light";
  // A twin needs a copy that is not inlined.
  const bool isInlined = isAlwaysInlined(function);
  if (isInlined && anyCall(function, asksAboutItsCaller, hasVariableArgument))
    return "it is always_inline and depends on what the compiler knows of its arguments";
  if (isInlined && looksAtItsFrame(function))
    return "it is always_inline and reads its caller's frame";
  if (function.hasAvailableExternallyLinkage() &&
      (needsHooksInPlace(function) ||
       any_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); })))
    return "its body here serves only for inlining, and cannot be copied";
  return nullptr;
}

} // namespace

const char *findObstacle(const Function &function, bool isLight) {
  if (function.hasFnAttribute(Attribute::ReturnsTwice))
    return "it returns twice";
  if (function.getCallingConv() == CallingConv::X86_INTR || function.hasFnAttribute("interrupt"))
    return "it handles interrupts";
  // Such as __tsan_default_options. A gate would make the sanitizer instrument it.
  if (function.getName().starts_with("__") && function.getName().contains("san_default_"))
    return "a sanitizer calls it before it has started";
  if (anyCall(function, unwindsByHand, never))
    return "it is part of an unwinder";
  return isLight ? nullptr : findExactObstacle(function);
}

const char *findCalleeObstacle(const Function &function) {
  if (function.hasFnAttribute(Attribute::ReturnsTwice))
    return "it returns twice";
  if (function.getReturnType()->isScalableTy() || any_of(function.args(), fitsNoFrame))
    return "its arguments or result have no fixed size";
  // An armed call is not inlined.
  if (isAlwaysInlined(function) && looksAtItsFrame(function))
    return "it works only when it is inlined";
  return nullptr;
}

bool looksAtItsCaller(const Function &function) { return anyCall(function, readsCaller, always); }

bool makesGuaranteedTailCalls(const Function &function) {
  return any_of(function,
                [](const BasicBlock &block) { return block.getTerminatingMustTailCall(); });
}

bool needsHooksInPlace(const Function &function) {
  return function.isVarArg() || makesGuaranteedTailCalls(function) || looksAtItsFrame(function);
}

} // namespace weft
