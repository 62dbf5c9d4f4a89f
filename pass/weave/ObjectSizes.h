// Keeps _FORTIFY_SOURCE's checks in an armed call. A header's wrapper, such as memcpy's, asks for
// the size of what a parameter points to, which is known only where the wrapper is inlined. So an
// armed call asks there, and passes the answers to a copy of the wrapper.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace weft {

class ObjectSizes {
public:
  explicit ObjectSizes(llvm::GlobalValue &callee);

  // What an armed call runs: the copy, or the callee itself if that asks nothing.
  llvm::Constant *body() const { return body_; }
  // The call's arguments, and then those that the copy has besides.
  llvm::SmallVector<llvm::Value *> argumentsFor(llvm::CallBase &call,
                                                llvm::IRBuilderBase &builder) const;

private:
  struct Question {
    unsigned parameter;
    llvm::Function *intrinsic;
    llvm::SmallVector<llvm::Value *, 3> flags;
  };

  llvm::Constant *body_;
  llvm::SmallVector<Question, 2> questions_;
};

} // namespace weft
