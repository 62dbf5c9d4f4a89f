// Small pieces of IR that several parts of weaving emit.
#pragma once

#include "common/abi/Site.h"
#include "pass/Compat.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace weft {

// On the module: it had COMDAT groups before it was woven.
inline constexpr char HasGroupsNote[] = "weft.groups";

inline llvm::Module &moduleOf(const llvm::IRBuilderBase &builder) {
  return *builder.GetInsertBlock()->getModule();
}

inline llvm::CallInst *callHook(llvm::IRBuilderBase &builder, llvm::StringRef name,
                                llvm::ArrayRef<llvm::Value *> arguments,
                                llvm::Type *result = nullptr) {
  llvm::SmallVector<llvm::Type *> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  // Lazy binding would run the dynamic linker, and its large frame, on the program's stack.
  const auto attributes = llvm::AttributeList::get(
      builder.getContext(), llvm::AttributeList::FunctionIndex, {llvm::Attribute::NonLazyBind});
  auto *type = llvm::FunctionType::get(result ? result : builder.getVoidTy(), types, false);
  return builder.CreateCall(moduleOf(builder).getOrInsertFunction(name, type, attributes),
                            arguments);
}

// x86's back end crashes on a vectorcall tail call that passes a struct as bytes.
inline bool mayBeTailCall(const llvm::CallInst &call) {
  return call.getCallingConv() != llvm::CallingConv::X86_VectorCall;
}

template <class Access> Access *unsanitized(Access *access) {
  access->setMetadata(llvm::LLVMContext::MD_nosanitize,
                      llvm::MDNode::get(access->getContext(), {}));
  return access;
}

// Tests a word that the runtime may change at any time.
inline llvm::Value *isSet(llvm::IRBuilderBase &builder, llvm::Type *type, llvm::Value *word) {
  return builder.CreateIsNotNull(unsanitized(builder.CreateLoad(type, word, /*isVolatile=*/true)));
}

inline llvm::Value *isOpen(llvm::IRBuilderBase &builder, llvm::Value *state) {
  return isSet(builder, builder.getInt8Ty(), state);
}

inline llvm::MDNode *rarelyTrue(llvm::LLVMContext &context) {
  return llvm::MDBuilder(context).createBranchWeights(1, (1U << 20) - 1);
}

// Moves the builder into a new block that runs, rarely, before its present place.
inline void enterIf(llvm::IRBuilderBase &builder, llvm::Value *condition) {
  const llvm::DebugLoc location = builder.getCurrentDebugLocation();
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false,
                                                         rarelyTrue(builder.getContext())));
  builder.SetCurrentDebugLocation(location);
}

// The same, for a block that runs only while some advice is attached.
inline void enterIfActive(llvm::IRBuilderBase &builder) {
  llvm::Type *flag = builder.getInt32Ty();
  enterIf(builder, isSet(builder, flag, moduleOf(builder).getOrInsertGlobal(hook::Active, flag)));
}

// The line that opens the function, for code that stands for no statement.
inline llvm::DebugLoc openingLine(const llvm::Function &function) {
  llvm::DISubprogram *scope = function.getSubprogram();
  return scope ? llvm::DILocation::get(function.getContext(), scope->getScopeLine(), 0, scope)
               : nullptr;
}

// Lets the linker choose one of the copies that object files have. A group also makes it drop the
// others, but breaks `ld -r` followed by `objcopy --localize-hidden`. So a module without groups of
// its own, as in C, gets none that other sections refer to.
inline void shareWithinBinary(llvm::GlobalObject &object, bool mustDropCopies = false) {
  llvm::Module &module = *object.getParent();
  object.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  object.setVisibility(llvm::GlobalValue::HiddenVisibility);
  if (mustDropCopies || module.getNamedMetadata(HasGroupsNote))
    object.setComdat(module.getOrInsertComdat(object.getName()));
}

// For a function of our own: tools must neither count nor check it, and must walk through it.
inline void markAsScaffolding(llvm::Function &function) {
  using llvm::Attribute;
  for (const auto kind : {Attribute::DisableSanitizerInstrumentation, Attribute::NoSanitizeCoverage,
                          Attribute::NoProfile, Attribute::NoInline})
    function.addFnAttr(kind);
  function.setUWTableKind(llvm::UWTableKind::Async);
}

// The runtime keeps only the usual alignment, and the program's code may have been promised more.
inline void markAsCalledByRuntime(llvm::Function &function) {
  if (function.getParent()->getOverrideStackAlignment() != 0)
    function.addFnAttr("stackrealign");
}

// The function's own name if that can only mean this copy, or else a private alias of it.
inline llvm::Constant *addressOfThisCopy(llvm::Function &function) {
  if (function.hasLocalLinkage() ||
      (function.isDSOLocal() && function.isStrongDefinitionForLinker()))
    return &function;
  return llvm::GlobalAlias::create(llvm::GlobalValue::PrivateLinkage,
                                   "__weft_self." + function.getName(), &function);
}

} // namespace weft
