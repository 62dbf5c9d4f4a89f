#include "pass/clang/BodyEdits.h"

#include "pass/Compat.h"
#include "pass/clang/DeclDescriber.h"
#include "pass/clang/FoldedConditions.h"
#include "pass/clang/LibraryCalls.h"
#include "pass/clang/SystemHeaders.h"
#include "pass/clang/ThrowMarks.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Serialization/ASTDeserializationListener.h>

namespace weft {
namespace {

using namespace clang;

// The language needs these at compile time, or never evaluates them.
bool makesNoCalls(const Stmt &statement) {
  if (isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement))
    return true;
  if (const auto *call = dyn_cast<CallExpr>(&statement))
    return call->getDirectCallee() &&
           call->isUnevaluatedBuiltinCall(call->getDirectCallee()->getASTContext());
  const auto *declarations = dyn_cast<DeclStmt>(&statement);
  return declarations && llvm::all_of(declarations->decls(), [](const Decl *decl) {
           const auto *variable = dyn_cast<VarDecl>(decl);
           return !variable ||
                  (variable->hasConstantInitialization() && !variable->getType()->isRecordType());
         });
}

class BodyEditor final : public ASTConsumer, ASTDeserializationListener {
public:
  BodyEditor(CompilerInstance &compiler, const Options &options)
      : compiler_(compiler), options_(options), describer_(compiler, options),
        libraryCalls_(compiler, options),
        conditions_(compiler.getASTContext(),
                    [this](const FunctionDecl &callee) { return isHooked(callee); }) {}

private:
  void HandleInlineFunctionDefinition(FunctionDecl *function) override {
    libraryCalls_.callBuiltinsByName();
    visit(*function);
    conditions_.apply();
  }

  // Instances of templates come here too.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    libraryCalls_.callBuiltinsByName();
    for (Decl *decl : group)
      visit(*decl);
    conditions_.apply();
    return true;
  }

  // Functions from a precompiled header come only this way, and are not yet safe to look at.
  ASTDeserializationListener *GetASTDeserializationListener() override { return this; }
  void DeclRead(GlobalDeclID /*id*/, const Decl *decl) override {
    if (const auto *function = dyn_cast<FunctionDecl>(decl))
      precompiled_.push_back(const_cast<FunctionDecl *>(function));
  }

  void HandleTranslationUnit(ASTContext & /*context*/) override {
    // Reading one body brings in the functions that it calls.
    for (std::size_t done = 0; done < deferred_.size() || !precompiled_.empty();) {
      if (done < deferred_.size())
        edit(*deferred_[done++]);
      else if (FunctionDecl *function = precompiled_.pop_back_val(); function->isUsed())
        visit(*function);
    }
    conditions_.apply();
  }

  void visit(Decl &decl) {
    if (auto *function = dyn_cast<FunctionDecl>(&decl)) {
      visitFunction(*function);
    } else if (auto *variable = dyn_cast<VarDecl>(&decl)) {
      if (variable->hasInit() && !variable->isTemplated())
        visitLambdas(*variable->getInit());
    } else if (isa<NamespaceDecl, LinkageSpecDecl>(decl)) {
      for (Decl *inner : cast<DeclContext>(decl).noload_decls())
        visit(*inner);
    }
  }

  void visitLambdas(Stmt &statement) {
    if (auto *lambda = dyn_cast<LambdaExpr>(&statement))
      return visitFunction(*lambda->getCallOperator());
    for (Stmt *child : statement.children())
      if (child)
        visitLambdas(*child);
  }

  void visitFunction(FunctionDecl &function) {
    ASTContext &context = compiler_.getASTContext();
    // A module would hand the edits to its importers.
    if (!function.doesThisDeclarationHaveABody() || function.isInvalidDecl() ||
        function.isDependentContext() || function.isConsteval() ||
        context.getCurrentNamedModule() || compiler_.getDiagnostics().hasErrorOccurred() ||
        isInSystemHeader(compiler_, function.getLocation()) || !seen_.insert(&function).second)
      return;
    if (options_.weavesExactly() && compiler_.getLangOpts().CXXExceptions)
      throwMarker_.mark(function);
    // The code of other functions is generated last, when more of their callees have bodies.
    if (context.DeclMustBeEmitted(&function))
      edit(function);
    else
      deferred_.push_back(&function);
  }

  void edit(FunctionDecl &function) {
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
      for (const CXXCtorInitializer *initializer : constructor->inits())
        edit(initializer->getInit(), function);
    edit(function.getBody(), function);
  }

  void edit(Stmt *statement, const FunctionDecl &function) {
    if (!statement || makesNoCalls(*statement))
      return;
    if (auto *lambda = dyn_cast<LambdaExpr>(statement))
      return visitFunction(*lambda->getCallOperator());
    if (auto *call = dyn_cast<CallExpr>(statement))
      libraryCalls_.edit(*call, function);
    for (Stmt *child : statement->children())
      edit(child, function);
    conditions_.inspect(*statement);
  }

  // Whether Clang could work out a call of it that advice should see.
  bool isHooked(const FunctionDecl &callee) {
    if (callee.isConsteval() || (!callee.isConstexpr() && callee.getBuiltinID() == 0))
      return false;
    const auto [entry, isNew] = hooked_.try_emplace(&callee);
    if (isNew && callee.getBuiltinID() != 0)
      entry->second = libraryCalls_.isCalledByName(callee);
    else if (isNew)
      entry->second = describer_.selects(options_.calls, callee) ||
                      (options_.weavesExactly() && describer_.selects(options_.scope, callee) &&
                       !describer_.selects(options_.light, callee));
    return entry->second;
  }

  CompilerInstance &compiler_;
  const Options &options_;
  DeclDescriber describer_;
  ThrowMarker throwMarker_;
  LibraryCalls libraryCalls_;
  FoldedConditions conditions_;
  llvm::DenseSet<const FunctionDecl *> seen_;
  llvm::DenseMap<const FunctionDecl *, bool> hooked_;
  SmallVector<FunctionDecl *> deferred_, precompiled_;
};

} // namespace

std::unique_ptr<ASTConsumer> makeBodyEditor(CompilerInstance &compiler, const Options &options) {
  return std::make_unique<BodyEditor>(compiler, options);
}

} // namespace weft
