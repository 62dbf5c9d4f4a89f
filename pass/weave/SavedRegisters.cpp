#include "pass/weave/SavedRegisters.h"

#include "pass/weave/InPlace.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace weft {
namespace {

// The back end neither uses nor saves a reserved register, so nothing else may change one.
bool mayChangeReservedRegisters(const CallBase &call) {
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return StringRef(assembly->getConstraintString()).contains("{x2");
  return !is_contained<CallingConv::ID>({CallingConv::C, CallingConv::Fast, CallingConv::Cold,
                                         CallingConv::PreserveMost, CallingConv::PreserveAll,
                                         CallingConv::AArch64_VectorCall,
                                         CallingConv::AArch64_SVE_VectorCall},
                                        call.getCallingConv());
}

bool needsLimit(const Function &function) {
  SmallVector<const CallBase *> calls;
  for (const Instruction &instruction : instructions(function))
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      calls.push_back(call);
  return !calls.empty() && !function.hasFnAttribute(Attribute::Naked) &&
         none_of(make_pointee_range(calls), mayChangeReservedRegisters);
}

// At the top of the area lie x19 to x28, and then the frame record. With just x19 there, which is
// saved alone, the highest pair is at 504 bytes or less.
void limit(Function &function) {
  std::string features = function.getFnAttribute("target-features").getValueAsString().str();
  for (int number = 20; number <= 28; ++number)
    features += (features.empty() ? "+reserve-x" : ",+reserve-x") + std::to_string(number);
  function.addFnAttr("target-features", features);
  function.addFnAttr("frame-pointer", "all");
  IRBuilder<> builder(&function.getEntryBlock(), afterAllocas(function));
  builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "", "~{x19}",
                                    /*hasSideEffects=*/true));
}

} // namespace

void limitSavedRegisters(Module &module) {
  if (Triple(module.getTargetTriple()).isAArch64())
    for (Function &function : module)
      if (function.getCallingConv() == CallingConv::PreserveAll && needsLimit(function))
        limit(function);
}

} // namespace weft
