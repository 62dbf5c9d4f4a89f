#include "pass/clang/DeclFacts.h"

#include "pass/clang/DeclDescriber.h"
#include "pass/clang/Diagnostics.h"
#include "pass/clang/LibraryCalls.h"
#include "pass/clang/Signatures.h"
#include "pass/clang/ThrowMarks.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace weft {
namespace {

using namespace clang;

class DeclFacts final : public SourceFacts {
public:
  DeclFacts(CompilerInstance &compiler, const Options &options)
      : compiler_(compiler), options_(options), describer_(compiler, options) {}

  void bind(llvm::Module &module) override {
    if (llvm::NamedMDNode *pairs = module.getNamedMetadata("clang.global.decl.ptrs")) {
      for (const llvm::MDNode *pair : pairs->operands())
        addDecl(*pair);
      module.eraseNamedMetadata(pairs);
    }
    if (!options_.calls.empty())
      addWeakReferences(*compiler_.getASTContext().getTranslationUnitDecl(), module);
    removeThrowMarks(module);
    restoreBuiltins(module, compiler_);
    // Locals point at their declarations too, and addresses would make the output vary.
    const unsigned localDecl = module.getContext().getMDKindID("clang.decl.ptr");
    for (llvm::Function &function : module)
      for (llvm::BasicBlock &block : function)
        for (llvm::Instruction &instruction : block)
          if (instruction.hasMetadataOtherThanDebugLoc())
            instruction.setMetadata(localDecl, nullptr);
  }

  SourceTraits describe(const llvm::GlobalValue &function, FunctionInfo &info) override {
    const FunctionDecl *decl = declOf(function);
    return decl ? describer_.describe(*shownAs(*decl), info) : SourceTraits{};
  }

  bool addSignature(const llvm::GlobalValue &declared, Target &target) override {
    const FunctionDecl *decl = declOf(declared);
    if (!signatures_)
      signatures_ = std::make_unique<Signatures>(compiler_, describer_.names);
    if (!decl || !signatures_->add(*decl, *shownAs(*decl), target))
      return false;
    addLifetimes(*decl, target);
    return true;
  }

  std::string recordedFile(const std::string &file) override {
    return describer_.recordedFile(file);
  }

  void warn(const llvm::Function &function, const std::string &text) override {
    const FunctionDecl *decl = decls_.lookup(function.getName());
    report(compiler_.getDiagnostics(), DiagnosticsEngine::Warning, text,
           decl ? decl->getLocation() : SourceLocation());
  }

private:
  // Clang keeps no note of the function that it calls for a `__builtin_` name.
  const FunctionDecl *declOf(const llvm::GlobalValue &symbol) const {
    const FunctionDecl *decl = decls_.lookup(symbol.getName());
    if (decl || options_.calls.empty() || !symbol.isDeclaration())
      return decl;
    ASTContext &context = compiler_.getASTContext();
    const FunctionDecl *builtin =
        findLibraryFunction(context, ("__builtin_" + symbol.getName()).str());
    const FunctionDecl *plain = builtin ? findLibraryFunction(context, symbol.getName()) : nullptr;
    return plain ? plain : builtin;
  }

  // Under _FORTIFY_SOURCE, a macro turns the source's call of fprintf into one of __fprintf_chk.
  const FunctionDecl *shownAs(const FunctionDecl &decl) const {
    if (!decl.isVariadic() || !decl.getIdentifier() || decl.hasBody())
      return &decl;
    StringRef name = decl.getName();
    name.consume_front("__builtin_");
    const FunctionDecl *plain = name.consume_front("__") && name.consume_back("_chk")
                                    ? findLibraryFunction(compiler_.getASTContext(), name)
                                    : nullptr;
    return plain ? plain : &decl;
  }

  void addDecl(const llvm::MDNode &pair) {
    auto *symbol = llvm::mdconst::dyn_extract_or_null<llvm::GlobalValue>(pair.getOperand(0));
    if (!symbol)
      return;
    const auto address = llvm::mdconst::extract<llvm::ConstantInt>(pair.getOperand(1));
    const auto *decl = dyn_cast<FunctionDecl>(reinterpret_cast<Decl *>(address->getZExtValue()));
    if (!decl)
      return;
    const auto *destructor = dyn_cast<CXXDestructorDecl>(decl);
    if (auto *function = dyn_cast<llvm::Function>(symbol); function && destructor)
      addDestructor(*destructor->getParent(), *function);
    addName(*decl, *symbol);
  }

  void addName(const FunctionDecl &any, const llvm::GlobalValue &symbol) {
    const FunctionDecl *decl = any.getDefinition() ? any.getDefinition() : any.getMostRecentDecl();
    const FunctionDecl *&known = decls_[symbol.getName()];
    if (!known || rankOf(*decl, symbol) > rankOf(*known, symbol))
      known = decl;
  }

  // Clang notes a weakref under its own name, which the module does not have.
  void addWeakReferences(const DeclContext &scope, const llvm::Module &module) {
    for (const Decl *decl : scope.decls()) {
      if (isa<NamespaceDecl, LinkageSpecDecl>(decl))
        addWeakReferences(*cast<DeclContext>(decl), module);
      const auto *alias = decl->hasAttr<WeakRefAttr>() ? decl->getAttr<AliasAttr>() : nullptr;
      const llvm::Function *symbol = alias ? module.getFunction(alias->getAliasee()) : nullptr;
      if (!symbol || !isa<FunctionDecl>(decl) || !decl->isUsed(/*CheckUsedAttr=*/false))
        continue;
      if (const auto *target = findLibraryFunction(compiler_.getASTContext(), symbol->getName()))
        addName(*target, *symbol);
      addName(*cast<FunctionDecl>(decl), *symbol);
    }
  }

  // Two declarations can share a symbol, by an asm label or extern "C" in two namespaces. A
  // pointcut also matches the symbol, so a name that differs from it serves more terms.
  std::tuple<bool, bool, bool, bool> rankOf(const FunctionDecl &decl,
                                            const llvm::GlobalValue &symbol) {
    return {decl.hasBody() && !symbol.isDeclarationForLinker(),
            describer_.selects(options_.calls, decl), decl.hasBody(),
            decl.hasAttr<AsmLabelAttr>() && decl.getIdentifier() &&
                !decl.getName().starts_with("__")};
  }

  void addDestructor(const CXXRecordDecl &record, llvm::Function &function) {
    const char variant = destructorVariant(function.getName());
    if (variant == '1' || (variant == '2' && record.getNumVBases() == 0))
      destructors_.try_emplace(record.getCanonicalDecl(), &function);
  }

  // What advice must know before it replaces a result or runs the function twice.
  void addLifetimes(const FunctionDecl &decl, Target &target) const {
    for (const ParmVarDecl *parameter : decl.parameters())
      if (parameter->isDestroyedInCallee() && parameter->getType().isDestructedType())
        target.info.flags |= DestroysArguments;
    const CXXRecordDecl *result = decl.getReturnType()->getAsCXXRecordDecl();
    if (!result)
      return;
    if (!result->isTriviallyCopyable())
      target.info.flags |= ResultIsNotTrivial;
    if (!result->hasTrivialDestructor()) {
      target.info.flags |= ResultNeedsDestructor;
      target.resultDestructor = destructors_.lookup(result->getCanonicalDecl());
    }
  }

  CompilerInstance &compiler_;
  const Options &options_;
  DeclDescriber describer_;
  std::unique_ptr<Signatures> signatures_;
  llvm::StringMap<const FunctionDecl *> decls_;
  llvm::DenseMap<const CXXRecordDecl *, llvm::Function *> destructors_;
};

} // namespace

std::unique_ptr<SourceFacts> makeDeclFacts(CompilerInstance &compiler, const Options &options) {
  compiler.getCodeGenOpts().EmitDeclMetadata = true;
  compiler.getCodeGenOpts().ClearASTBeforeBackend = false;
  return std::make_unique<DeclFacts>(compiler, options);
}

} // namespace weft
