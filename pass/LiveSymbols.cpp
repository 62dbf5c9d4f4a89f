#include "pass/LiveSymbols.h"

#include "pass/Compat.h"
#include "pass/DeadReferences.h"
#include "pass/GuessedMemory.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

using namespace llvm;

namespace weft {
namespace {

// Wherever a value is a Constant pointer, null means that it is not known.
using Arguments = SmallVector<Constant *, 4>;

// Past this many instructions, a function's further calls all share one visit.
constexpr std::size_t BudgetPerFunction = 2000;
// The optimiser would hardly inline a larger function, and so not see into its caller's objects.
constexpr std::size_t MaxSizeForObjects = 150;
constexpr unsigned MaxDepth = 64;

// What holds of a function whatever its arguments are.
struct Outline {
  explicit Outline(Function &function) {
    append_range(blocks, ReversePostOrderTraversal<Function *>(&function));
    repeats = function.callsFunctionThatReturnsTwice();
    for (const auto [index, block] : enumerate(blocks)) {
      position[block] = index;
      size += block->size();
      repeats |=
          any_of(successors(block), [&](BasicBlock *next) { return position.contains(next); });
    }
    // Blocks are visited once, so a later store must not reach an earlier load.
    for (Instruction &instruction : function.getEntryBlock())
      if (auto *local = dyn_cast<AllocaInst>(&instruction))
        if (isAllocaPromotable(local) &&
            (!repeats || count_if(local->users(), IsaPred<StoreInst>) == 1))
          variables.insert(local);
  }

  SmallVector<BasicBlock *, 4> blocks; // each after those that lead to it, but for loops
  SmallDenseMap<const BasicBlock *, std::size_t, 4> position;
  SmallPtrSet<const Value *, 4> variables;
  std::size_t size = 0;
  bool repeats = false;
  std::size_t visits = 0;
  std::map<Arguments, Constant *> results;
};

// Clang stores each parameter in a variable, whether the function reads it or not.
bool isIgnored(const Argument &parameter) {
  return !parameter.hasByValAttr() && all_of(parameter.users(), [&](const User *user) {
    const auto *store = dyn_cast<StoreInst>(user);
    return store && store->getValueOperand() == &parameter &&
           isa<AllocaInst>(store->getPointerOperand()) && store->getPointerOperand()->hasOneUse();
  });
}

class Liveness {
public:
  Liveness(Module &module, GuessedMemory *memory) : memory(memory) {
    for (GlobalValue &symbol : module.global_values())
      if (!symbol.isDeclaration() && !symbol.isDiscardableIfUnused())
        use(symbol);
    while (!pending_.empty()) {
      Constant *next = pending_.pop_back_val();
      if (auto *function = dyn_cast<Function>(next); function && !function->isDeclaration())
        call(*function, Arguments(function->arg_size()), 0);
      else
        useOperands(*next);
    }
  }

  DenseSet<const GlobalValue *> symbols;
  // Null unless it is guessing.
  GuessedMemory *const memory;

  // In any way, so a function may be called with any arguments.
  void use(Value &value) {
    auto *constant = dyn_cast<Constant>(&value);
    if (!constant || isa<ConstantData>(constant) || !used_.insert(constant).second)
      return;
    if (auto *symbol = dyn_cast<GlobalValue>(constant))
      symbols.insert(symbol);
    pending_.push_back(constant);
  }

  void useOperands(User &user) {
    for (Value *operand : user.operands())
      if (operand)
        use(*operand);
  }

  Constant *call(Function &function, Arguments arguments, unsigned depth);

  Constant *load(Constant &address, Type &type, const DataLayout &layout) {
    APInt offset(layout.getIndexTypeSizeInBits(address.getType()), 0);
    auto *variable =
        dyn_cast<GlobalVariable>(address.stripAndAccumulateConstantOffsets(layout, offset, true));
    return variable && neverChanges(*variable)
               ? ConstantFoldLoadFromConst(variable->getInitializer(), &type, offset, layout)
               : nullptr;
  }

private:
  bool neverChanges(const GlobalVariable &variable) {
    const auto [entry, isNew] = unchanging_.try_emplace(&variable);
    if (GlobalStatus status; isNew && variable.hasDefinitiveInitializer())
      entry->second =
          variable.isConstant() || (variable.hasLocalLinkage() && !variable.hasSection() &&
                                    !GlobalStatus::analyzeGlobal(&variable, status) &&
                                    status.StoredType == GlobalStatus::NotStored);
    return entry->second;
  }

  SmallVector<Constant *> pending_;
  DenseSet<const Constant *> used_;
  DenseMap<const GlobalVariable *, bool> unchanging_;
  DenseMap<const Function *, std::unique_ptr<Outline>> outlines_;
};

// One pass over a function, with one set of arguments.
class Visit {
public:
  Visit(Liveness &liveness, Function &function, const Outline &outline, unsigned depth)
      : liveness_(liveness), memory_(liveness.memory), function_(function), outline_(outline),
        depth_(depth), isReached_(outline.blocks.size()) {}

  Constant *run(const Arguments &arguments) {
    for (auto [parameter, argument] : zip(function_.args(), arguments))
      values_[&parameter] = argument;
    liveness_.useOperands(function_);
    isReached_[0] = true;
    const std::size_t changesBefore = memory_ ? memory_->lateChanges() : 0;
    for (; current_ < outline_.blocks.size(); ++current_)
      if (isReached_[current_])
        for (Instruction &instruction : *outline_.blocks[current_])
          if (Constant *value = step(instruction); value && !isa<UndefValue>(value))
            values_[&instruction] = value;
    hasMissedBlock_ |= memory_ && outline_.repeats && memory_->lateChanges() != changesBefore;
    if (!hasMissedBlock_)
      return values_.lookup(&function_);
    for (Instruction &instruction : instructions(function_))
      liveness_.useOperands(instruction);
    return nullptr;
  }

private:
  Constant *valueOf(Value *value) const {
    if (auto *constant = dyn_cast<Constant>(value))
      return isa<UndefValue>(constant) ? nullptr : constant;
    return outline_.variables.contains(value) ? nullptr : values_.lookup(value);
  }

  // `holder` is a variable, or the function for its result.
  void assign(const Value *holder, Constant *value) {
    if (const auto [entry, isNew] = values_.try_emplace(holder, value); entry->second != value)
      entry->second = nullptr;
  }

  Constant *step(Instruction &instruction) {
    if (instruction.isTerminator())
      follow(instruction);
    if (auto *call = dyn_cast<CallBase>(&instruction))
      return stepCall(*call);
    if (auto *merge = dyn_cast<PHINode>(&instruction))
      return stepMerge(*merge);
    liveness_.useOperands(instruction);

    const DataLayout &layout = function_.getParent()->getDataLayout();
    if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      if (outline_.variables.contains(store->getPointerOperand()))
        assign(store->getPointerOperand(), valueOf(store->getValueOperand()));
      else if (memory_)
        memory_->store(valueOf(store->getPointerOperand()), valueOf(store->getValueOperand()),
                       *store->getValueOperand()->getType());
    } else if (auto *local = dyn_cast<AllocaInst>(&instruction)) {
      return memory_ && !isAllocaPromotable(local) ? memory_->allocate(*local) : nullptr;
    } else if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      if (outline_.variables.contains(load->getPointerOperand()))
        return values_.lookup(load->getPointerOperand());
      if (Constant *address = valueOf(load->getPointerOperand()); address && load->isSimple())
        return memory_ && memory_->holds(address)
                   ? memory_->load(address, *load->getType())
                   : liveness_.load(*address, *load->getType(), layout);
    } else if (auto *exit = dyn_cast<ReturnInst>(&instruction); exit && exit->getReturnValue()) {
      assign(&function_, valueOf(exit->getReturnValue()));
    } else if (isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst>(instruction)) {
      Arguments operands;
      for (Value *operand : instruction.operands())
        operands.push_back(valueOf(operand));
      if (!is_contained(operands, nullptr))
        return ConstantFoldInstOperands(&instruction, operands, layout);
      if (!isa<CmpInst>(instruction))
        forgetOperands(instruction);
    } else if (instruction.mayWriteToMemory()) {
      forgetOperands(instruction);
    }
    return nullptr;
  }

  void forgetOperands(Instruction &instruction) {
    if (memory_)
      for (Value *operand : instruction.operands())
        memory_->forget(valueOf(operand));
  }

  void guessEffectOf(CallBase &call) {
    if (isa<MemIntrinsic>(call))
      memory_->copy(valueOf(call.getArgOperand(0)), valueOf(call.getArgOperand(1)),
                    valueOf(call.getArgOperand(2)));
    else if (call.getIntrinsicID() == Intrinsic::lifetime_start)
      memory_->renew(valueOf(call.getArgOperand(call.arg_size() - 1)));
    else if (!call.isLifetimeStartOrEnd())
      forgetOperands(call);
  }

  void follow(Instruction &end) {
    BasicBlock *only = nullptr;
    if (auto *branch = dyn_cast<BranchInst>(&end); branch && branch->isConditional()) {
      if (auto *value = dyn_cast_or_null<ConstantInt>(valueOf(branch->getCondition())))
        only = branch->getSuccessor(value->isZero());
    } else if (auto *choice = dyn_cast<SwitchInst>(&end)) {
      if (auto *value = dyn_cast_or_null<ConstantInt>(valueOf(choice->getCondition())))
        only = choice->findCaseValue(value)->getCaseSuccessor();
    }
    if (only)
      onlySuccessor_[end.getParent()] = only;
    else if (memory_ && end.getNumSuccessors() > 1 && !isa<InvokeInst>(end))
      memory_->noteUnknownBranch();
    for (BasicBlock *next : successors(&end)) {
      if (only && next != only)
        continue;
      const std::size_t position = outline_.position.lookup(next);
      // A `goto` into a loop can do this.
      hasMissedBlock_ |= position < current_ && !isReached_[position];
      isReached_[position] = true;
    }
  }

  Constant *stepMerge(PHINode &merge) {
    liveness_.useOperands(merge);
    SmallPtrSet<Constant *, 2> values;
    for (const auto [value, block] : zip(merge.incoming_values(), merge.blocks())) {
      const auto from = outline_.position.find(block);
      if (from == outline_.position.end())
        continue;
      if (from->second >= current_)
        return nullptr;
      const BasicBlock *only = onlySuccessor_.lookup(block);
      if (isReached_[from->second] && (!only || only == merge.getParent()))
        values.insert(valueOf(value));
    }
    return values.size() == 1 ? *values.begin() : nullptr;
  }

  Constant *stepCall(CallBase &call) {
    Function *callee = call.getCalledFunction();
    if (callee && callee->getName() == UnfoldedMark)
      return valueOf(call.getArgOperand(1));
    if (!callee || callee->isDeclaration() || callee->isInterposable() || callee->isVarArg() ||
        callee->hasFnAttribute(Attribute::Naked) || depth_ == MaxDepth) {
      liveness_.useOperands(call);
      if (memory_)
        guessEffectOf(call);
      const bool isHint = call.getIntrinsicID() == Intrinsic::expect ||
                          call.getIntrinsicID() == Intrinsic::expect_with_probability;
      return isHint ? valueOf(call.getArgOperand(0)) : nullptr;
    }
    Arguments arguments;
    for (auto [parameter, argument] : zip(callee->args(), call.args())) {
      if (isa<Constant>(argument) && !isIgnored(parameter))
        liveness_.use(*argument);
      // A record passed by value is a copy, which the callee may change.
      arguments.push_back(parameter.hasByValAttr() && !memory_ ? nullptr : valueOf(argument));
    }
    Constant *result = liveness_.call(*callee, std::move(arguments), depth_ + 1);
    // Unoptimised code uses the result that it gets, and so keeps the references behind it.
    const bool isKnown = callee->hasFnAttribute(Attribute::AlwaysInline) ||
                         (!function_.hasOptNone() && !callee->hasOptNone());
    return isKnown ? result : nullptr;
  }

  Liveness &liveness_;
  GuessedMemory *const memory_;
  Function &function_;
  const Outline &outline_;
  const unsigned depth_;
  std::size_t current_ = 0;
  BitVector isReached_;
  bool hasMissedBlock_ = false;
  SmallDenseMap<const Value *, Constant *, 8> values_;
  SmallDenseMap<const BasicBlock *, const BasicBlock *, 4> onlySuccessor_;
};

Constant *Liveness::call(Function &function, Arguments arguments, unsigned depth) {
  std::unique_ptr<Outline> &known = outlines_[&function];
  if (!known)
    known = std::make_unique<Outline>(function);
  Outline &outline = *known;
  const bool isSpent = outline.visits > 1 && outline.visits * outline.size > BudgetPerFunction;
  // What such a call does depends on more than its arguments.
  if (memory && any_of(arguments, [&](Constant *value) { return memory->holds(value); })) {
    if (!isSpent && outline.size <= MaxSizeForObjects) {
      ++outline.visits;
      return Visit(*this, function, outline, depth).run(arguments);
    }
    for (Constant *&value : arguments)
      if (memory->holds(value))
        memory->forget(std::exchange(value, nullptr));
  }
  if (isSpent && !outline.results.contains(arguments))
    std::ranges::fill(arguments, nullptr);
  // A recursive call finds the result still unknown.
  const auto [entry, isNew] = outline.results.try_emplace(arguments, nullptr);
  outline.visits += isNew;
  if (isNew)
    entry->second = Visit(*this, function, outline, depth).run(arguments);
  return entry->second;
}

} // namespace

DenseSet<const GlobalValue *> findLiveSymbols(Module &module) {
  return std::move(Liveness(module, nullptr).symbols);
}

DenseSet<const GlobalValue *> guessLiveSymbols(Module &module) {
  GuessedMemory memory(module.getDataLayout());
  return std::move(Liveness(module, &memory).symbols);
}

} // namespace weft
