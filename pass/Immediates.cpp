#include "pass/Immediates.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft {
namespace {

// These letters ask for a constant on every CPU. Some CPUs have more.
bool isImmediateCode(const std::string &code) {
  return code.size() == 1 && StringRef("insIJKLMNOPeZ").contains(code[0]);
}

SmallVector<Value *> immediatesOf(CallBase &call) {
  SmallVector<Value *> values;
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    unsigned index = 0;
    for (const InlineAsm::ConstraintInfo &operand : assembly->ParseConstraints())
      if (Value *value = operand.hasArg() ? call.getArgOperand(index++) : nullptr;
          value && all_of(operand.Codes, isImmediateCode))
        values.push_back(value);
  } else if (isa<IntrinsicInst>(call)) {
    for (const Use &argument : call.args())
      if (!isa<Constant>(argument) && call.paramHasAttr(argument.getOperandNo(), Attribute::ImmArg))
        values.push_back(argument);
  }
  return values;
}

// Such a function has another way for arguments that are not constants.
bool testsForConstants(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<IntrinsicInst>(&instruction);
    return call && call->getIntrinsicID() == Intrinsic::is_constant;
  });
}

// All that the immediates are computed from, through variables and parameters.
class Sources {
public:
  explicit Sources(Module &module) {
    for (Function &function : module)
      for (Instruction &instruction : instructions(function))
        if (auto *call = dyn_cast<CallBase>(&instruction))
          for (Value *value : immediatesOf(*call))
            add(value);
    for (std::size_t done = 0; done < values.size(); ++done)
      addSourcesOf(*values[done]);
  }

  SetVector<Value *> values;

private:
  void add(Value *value) {
    if (isa<Instruction, Argument>(value))
      values.insert(value);
  }

  void addSourcesOf(Value &value) {
    if (auto *parameter = dyn_cast<Argument>(&value))
      return addArguments(*parameter);
    if (isa<AllocaInst>(value))
      return addWriters(value);
    for (Value *operand : cast<Instruction>(value).operands())
      add(operand);
    // Clang makes a phi of `?:`, `&&` and `||`.
    if (auto *merge = dyn_cast<PHINode>(&value))
      for (BasicBlock *block : merge->blocks())
        addConditionsBefore(*block);
  }

  void addConditionsBefore(BasicBlock &last) {
    for (BasicBlock *block : {&last, last.getSinglePredecessor()})
      if (block && isa<BranchInst>(block->getTerminator()))
        add(block->getTerminator());
  }

  void addArguments(Argument &parameter) {
    Function &function = *parameter.getParent();
    if (!testsForConstants(function))
      for (User *user : function.users())
        if (auto *call = dyn_cast<CallBase>(user); call && call->getCalledFunction() == &function)
          add(call->getArgOperand(parameter.getArgNo()));
  }

  void addWriters(Value &address) {
    for (User *user : address.users()) {
      if (isa<GetElementPtrInst>(user))
        addWriters(*user);
      else if (isa<CallBase>(user) || getLoadStorePointerOperand(user) == &address)
        add(user);
    }
  }
};

class Copier {
public:
  // The copy calls copies in its turn.
  void redirect(CallBase &call) {
    Function *callee = call.getCalledFunction();
    if (!callee || callee->isDeclaration() || callee->isInterposable() ||
        callee->hasFnAttribute(Attribute::NoInline) || callee->isPresplitCoroutine())
      return;
    if (!copies.contains(callee))
      copy(*callee);
    call.setCalledFunction(copies.lookup(callee));
  }

  DenseMap<const Function *, Function *> copies;

private:
  void copy(Function &function) {
    ValueToValueMapTy mapping;
    Function *made = copies[&function] = CloneFunction(&function, mapping);
    made->setName("__weft_constant." + function.getName());
    made->setLinkage(GlobalValue::InternalLinkage);
    for (Instruction &instruction : instructions(*made))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        redirect(*call);
  }
};

} // namespace

Immediates keepImmediates(Module &module) {
  const Sources sources(module);
  Immediates result;
  for (Value *value : sources.values)
    if (const auto *parameter = dyn_cast<Argument>(value))
      result.needInlining.insert(parameter->getParent());
  Copier copier;
  for (Value *value : sources.values)
    if (auto *call = dyn_cast<CallBase>(value))
      copier.redirect(*call);
  for (const auto &[original, copy] : copier.copies)
    result.copies.insert(copy);
  return result;
}

} // namespace weft
