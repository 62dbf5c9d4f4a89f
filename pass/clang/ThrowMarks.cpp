#include "pass/clang/ThrowMarks.h"

#include "pass/clang/Synthesis.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace weft {
namespace {

using namespace clang;

constexpr const char *MarkName = "__weft_may_throw";
constexpr const char *MarkSymbol = "_Z16__weft_may_throwv";

bool needsMark(const FunctionDecl &function) {
  const auto *prototype = function.getType()->getAs<FunctionProtoType>();
  // Constant evaluation would stop at the call.
  return !function.isConstexpr() && !function.isDefaulted() && !isLambdaCallOperator(&function) &&
         !isa<CXXDestructorDecl>(function) && !function.hasAttr<NakedAttr>() && prototype &&
         !isUnresolvedExceptionSpec(prototype->getExceptionSpecType()) &&
         prototype->getExceptionSpecType() != EST_Unparsed && !prototype->isNothrow();
}

} // namespace

void ThrowMarker::mark(FunctionDecl &function) {
  const auto *body = dyn_cast_or_null<CompoundStmt>(function.getBody());
  if (!body || !needsMark(function))
    return;
  ASTContext &context = function.getASTContext();
  if (!mark_)
    mark_ = declareFunction(context, MarkName, context.getFunctionType(context.VoidTy, {}, {}));
  SmallVector<Stmt *, 16> statements = {callTo(*mark_, {}, body->getLBracLoc())};
  statements.append(body->body_begin(), body->body_end());
  const SourceLocation end = function.getEndLoc();
  function.setBody(CompoundStmt::Create(context, statements,
                                        body->hasStoredFPFeatures() ? body->getStoredFPFeatures()
                                                                    : FPOptionsOverride(),
                                        body->getLBracLoc(), body->getRBracLoc()));
  function.setRangeEnd(end);
}

void removeThrowMarks(llvm::Module &module) {
  llvm::Function *mark = module.getFunction(MarkSymbol);
  if (!mark)
    return;
  while (!mark->use_empty()) {
    auto *call = llvm::cast<llvm::CallBase>(mark->user_back());
    if (auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(call))
      call = llvm::changeToCall(invoke);
    call->eraseFromParent();
  }
  mark->eraseFromParent();
}

} // namespace weft
