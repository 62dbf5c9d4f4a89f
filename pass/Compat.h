// Differences between the supported LLVM versions. Each says when it can be deleted.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/BasicBlock.h>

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

} // namespace weft

#endif
