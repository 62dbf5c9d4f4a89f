#include "pass/weave/ObjectSizes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weft {
namespace {

// Clang stores each parameter in a variable. Null unless the value is read from one that never changes.
Argument *parameterBehind(Value *value) {
  auto *load = dyn_cast<LoadInst>(value);
  auto *variable = load ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
  if (!variable || !isAllocaPromotable(variable))
    return dyn_cast<Argument>(value);
  SmallVector<Value *, 1> stored;
  for (User *user : variable->users())
    if (auto *store = dyn_cast<StoreInst>(user))
      stored.push_back(store->getValueOperand());
  return stored.size() == 1 ? dyn_cast<Argument>(stored[0]) : nullptr;
}

SmallVector<IntrinsicInst *> sizeQuestionsIn(Function &function) {
  SmallVector<IntrinsicInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::objectsize &&
        parameterBehind(call->getArgOperand(0)))
      calls.push_back(call);
  return calls;
}

Function *copyWithParameters(Function &function, ArrayRef<Type *> types,
                             ValueToValueMapTy &mapping) {
  Function *copy = Function::Create(FunctionType::get(function.getReturnType(), types, false),
                                    GlobalValue::InternalLinkage,
                                    "__weft_sized." + function.getName(), function.getParent());
  for (auto [from, to] : zip(function.args(), copy->args()))
    mapping[&from] = &to;
  SmallVector<ReturnInst *> returns;
  CloneFunctionInto(copy, &function, mapping, CloneFunctionChangeType::LocalChangesOnly, returns);
  copy->setLinkage(GlobalValue::InternalLinkage);
  return copy;
}

} // namespace

// Each question adds two parameters: the pointer that was asked about, and the answer.
ObjectSizes::ObjectSizes(GlobalValue &callee) : body_(&callee) {
  auto *wrapper = dyn_cast<Function>(&callee);
  if (!wrapper || wrapper->isVarArg() || wrapper->isInterposable())
    return;
  const SmallVector<IntrinsicInst *> calls = sizeQuestionsIn(*wrapper);
  if (calls.empty())
    return;
  SmallVector<Type *> types(wrapper->getFunctionType()->params());
  for (IntrinsicInst *call : calls) {
    types.append({call->getArgOperand(0)->getType(), call->getType()});
    questions_.push_back({parameterBehind(call->getArgOperand(0))->getArgNo(),
                          call->getCalledFunction(),
                          {call->arg_begin() + 1, call->arg_end()}});
  }

  ValueToValueMapTy mapping;
  Function *copy = copyWithParameters(*wrapper, types, mapping);
  Argument *added = copy->arg_begin() + wrapper->arg_size();
  for (const IntrinsicInst *original : calls) {
    auto *call = cast<IntrinsicInst>(mapping[original]);
    IRBuilder<> builder(call->getNextNode());
    // Advice may have put another pointer in its place.
    Value *isSame = builder.CreateICmpEQ(call->getArgOperand(0), added);
    Value *size = builder.CreateSelect(isSame, added + 1, call);
    call->replaceUsesWithIf(size, [&](const Use &use) { return use.getUser() != size; });
    added += 2;
  }
  body_ = copy;
}

SmallVector<Value *> ObjectSizes::argumentsFor(CallBase &call, IRBuilderBase &builder) const {
  SmallVector<Value *> arguments(call.args());
  for (const Question &question : questions_) {
    SmallVector<Value *> operands{call.getArgOperand(question.parameter)};
    append_range(operands, question.flags);
    arguments.append({operands[0], builder.CreateCall(question.intrinsic, operands)});
  }
  return arguments;
}

} // namespace weft
