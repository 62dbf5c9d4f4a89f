#include "pass/clang/ThrowMarks.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace weft {
namespace {

using namespace clang;

constexpr const char *MarkName = "__weft_may_throw";
constexpr const char *MarkSymbol = "_Z16__weft_may_throwv";

class ThrowMarker final : public ASTConsumer {
  void HandleInlineFunctionDefinition(FunctionDecl *function) override { mark(*function); }

  // Instances of templates come here too.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *decl : group)
      visit(*decl);
    return true;
  }

  void visit(Decl &decl) {
    if (auto *function = dyn_cast<FunctionDecl>(&decl))
      mark(*function);
    else if (isa<NamespaceDecl, LinkageSpecDecl>(decl))
      for (Decl *inner : cast<DeclContext>(decl).noload_decls())
        visit(*inner);
  }

  static bool needsMark(const FunctionDecl &function) {
    const ASTContext &context = function.getASTContext();
    const SourceManager &sources = context.getSourceManager();
    const auto *prototype = function.getType()->getAs<FunctionProtoType>();
    // Constant evaluation would stop at the call, and a module would hand it to its importers.
    return function.doesThisDeclarationHaveABody() && !function.isInvalidDecl() &&
           !function.isDependentContext() && !function.isConstexpr() && !function.isDefaulted() &&
           !context.getCurrentNamedModule() && !isa<CXXDestructorDecl>(function) &&
           !function.hasAttr<NakedAttr>() && prototype &&
           !isUnresolvedExceptionSpec(prototype->getExceptionSpecType()) &&
           prototype->getExceptionSpecType() != EST_Unparsed && !prototype->isNothrow() &&
           !sources.isInSystemHeader(sources.getExpansionLoc(function.getLocation()));
  }

  void mark(FunctionDecl &function) {
    if (!needsMark(function) || !marked_.insert(&function).second)
      return;
    const auto *body = dyn_cast_or_null<CompoundStmt>(function.getBody());
    if (!body)
      return;
    ASTContext &context = function.getASTContext();
    SmallVector<Stmt *, 16> statements = {callToMark(context, body->getLBracLoc())};
    statements.append(body->body_begin(), body->body_end());
    const SourceLocation end = function.getEndLoc();
    function.setBody(CompoundStmt::Create(context, statements,
                                          body->hasStoredFPFeatures() ? body->getStoredFPFeatures()
                                                                      : FPOptionsOverride(),
                                          body->getLBracLoc(), body->getRBracLoc()));
    function.setRangeEnd(end);
  }

  Expr *callToMark(ASTContext &context, SourceLocation place) {
    if (!mark_)
      mark_ = FunctionDecl::Create(
          context, context.getTranslationUnitDecl(), {}, {}, &context.Idents.get(MarkName),
          context.getFunctionType(context.VoidTy, {}, {}), nullptr, SC_Extern);
    Expr *name =
        DeclRefExpr::Create(context, {}, {}, mark_, false, place, mark_->getType(), VK_LValue);
    Expr *address =
        ImplicitCastExpr::Create(context, context.getPointerType(mark_->getType()),
                                 CK_FunctionToPointerDecay, name, nullptr, VK_PRValue, {});
    return CallExpr::Create(context, address, {}, context.VoidTy, VK_PRValue, place, {});
  }

  FunctionDecl *mark_ = nullptr;
  llvm::DenseSet<const FunctionDecl *> marked_;
};

} // namespace

std::unique_ptr<ASTConsumer> makeThrowMarker() { return std::make_unique<ThrowMarker>(); }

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
