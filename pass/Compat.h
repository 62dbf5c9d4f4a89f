// Differences between the supported LLVM versions. Each says when it can be deleted.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

// The header of pass plugins moved in 22. Delete with LLVM 21.
// NOLINTBEGIN(bugprone-macro-parentheses): it follows #include
#if LLVM_VERSION_MAJOR >= 22
#define WEFT_PASS_PLUGIN_HEADER <llvm/Plugins/PassPlugin.h>
#else
#define WEFT_PASS_PLUGIN_HEADER <llvm/Passes/PassPlugin.h>
#endif
// NOLINTEND(bugprone-macro-parentheses)

// OptPassGate::shouldRunPass is const from 21 on. Delete with LLVM 20.
#if LLVM_VERSION_MAJOR >= 21
#define WEFT_PASS_GATE_CONST const
#else
#define WEFT_PASS_GATE_CONST
#endif

// The register of a `nest` parameter on AArch64 is x15 from 21 on. Delete with LLVM 20.
#if LLVM_VERSION_MAJOR >= 21
#define WEFT_ARM_NEST_REGISTER "x15"
#else
#define WEFT_ARM_NEST_REGISTER "x18"
#endif

// Delete the rest with LLVM 18.
#if LLVM_VERSION_MAJOR >= 19

namespace weft {

// The last argument of an instruction's Create(). It must not be the end of its block.
inline auto insertionPoint(llvm::BasicBlock::iterator place) { return place; }

inline auto debugRecords(const llvm::Instruction &instruction) {
  return instruction.getDbgRecordRange();
}

inline bool isComparison(const llvm::User &user) { return llvm::isa<llvm::ICmpInst>(user); }

inline bool enforcesBranchTargets(const llvm::Function &function) {
  return function.hasFnAttribute("branch-target-enforcement");
}

} // namespace weft

#else

namespace llvm {
template <class... Kinds>
inline constexpr auto IsaPred = [](const auto &value) { return isa<Kinds...>(value); };
} // namespace llvm

namespace clang {
using GlobalDeclID = std::uint32_t;
} // namespace clang

namespace weft {

inline llvm::Instruction *insertionPoint(llvm::BasicBlock::iterator place) { return &*place; }

// Debug information is still instructions.
inline llvm::ArrayRef<char> debugRecords(const llvm::Instruction & /*instruction*/) { return {}; }

// A comparison of two constants is still a constant.
inline bool isComparison(const llvm::User &user) {
  return llvm::Operator::getOpcode(&user) == llvm::Instruction::ICmp;
}

// The module has the default, and a function's attribute can turn it off.
inline bool enforcesBranchTargets(const llvm::Function &function) {
  constexpr const char *Name = "branch-target-enforcement";
  if (function.hasFnAttribute(Name))
    return function.getFnAttribute(Name).getValueAsBool();
  const auto *flag =
      llvm::mdconst::extract_or_null<llvm::ConstantInt>(function.getParent()->getModuleFlag(Name));
  return flag && !flag->isZero();
}

} // namespace weft

#endif
