// Lays out a call's frame so that each source parameter, and the result, is an object of its own
// type: the IR arguments that the calling convention splits it into lie where they would in memory.
#pragma once

#include "pass/Selection.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/SmallVector.h>

#include <memory>
#include <optional>

namespace clang {
class CompilerInstance;
class FunctionDecl;
} // namespace clang

namespace weft {

struct FramePlace {
  std::uint32_t offset = 0;
  // The frame holds the object's address.
  bool isIndirect = false;
};

struct PlacedCall {
  FrameLayout frame;
  FramePlace result;
  std::optional<FramePlace> self;
  llvm::SmallVector<FramePlace, 8> parameters;
};

class FramePlacer {
public:
  explicit FramePlacer(clang::CompilerInstance &compiler);
  ~FramePlacer();

  // Nothing if the convention is one that no frame can express.
  std::optional<PlacedCall> place(const clang::FunctionDecl &decl, const llvm::Function &function);

private:
  std::optional<PlacedCall> placeVariant(const clang::FunctionDecl &decl,
                                         const llvm::Function &function, bool withVtt);

  clang::ASTContext &context_;
  // Only a code generator knows the convention, and the compiler's own is out of a plugin's reach.
  std::unique_ptr<llvm::LLVMContext> scratch_;
  std::unique_ptr<clang::CodeGenOptions> options_;
  std::unique_ptr<clang::CodeGenerator> generator_;
};

} // namespace weft
