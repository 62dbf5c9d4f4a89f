#include "pass/clang/DeclFacts.h"

#include "pass/clang/Names.h"
#include "pass/clang/Signatures.h"
#include "pass/clang/ThrowMarks.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include <unordered_map>

namespace weft {
namespace {

using namespace clang;

// The annotations on a declaration and on all that encloses it.
struct Marks {
  std::string tags;
  bool skip = false;
};

class DeclFacts final : public SourceFacts {
public:
  explicit DeclFacts(CompilerInstance &compiler)
      : compiler_(compiler), names_(compiler.getASTContext()) {}

  void bind(llvm::Module &module) override {
    if (llvm::NamedMDNode *pairs = module.getNamedMetadata("clang.global.decl.ptrs")) {
      for (const llvm::MDNode *pair : pairs->operands())
        addDecl(*pair);
      module.eraseNamedMetadata(pairs);
    }
    removeThrowMarks(module);
    // Locals point at their declarations too, and addresses would make the output vary.
    const unsigned localDecl = module.getContext().getMDKindID("clang.decl.ptr");
    for (llvm::Function &function : module)
      for (llvm::BasicBlock &block : function)
        for (llvm::Instruction &instruction : block)
          if (instruction.hasMetadataOtherThanDebugLoc())
            instruction.setMetadata(localDecl, nullptr);
  }

  SourceTraits describe(const llvm::Function &function, FunctionInfo &info) override {
    const FunctionDecl *decl = decls_.lookup(function.getName());
    if (!decl)
      return {};
    info.name = names_.function(*decl);
    info.parameters = names_.parameters(decl->getType());
    info.namespaceName = names_.scope(decl->getEnclosingNamespaceContext());
    if (const auto *method = dyn_cast<CXXMethodDecl>(decl))
      info.classes = classesOf(*method->getParent());
    locate(*decl, info);

    Marks marks = marksOf(decl->getDeclContext());
    addMarks(*decl, marks);
    info.tags = std::move(marks.tags);
    return {true, marks.skip ? MarkedSkip : exclusionOf(*decl)};
  }

  bool addSignature(Target &target) override {
    const FunctionDecl *decl = decls_.lookup(target.function->getName());
    if (!signatures_)
      signatures_ = std::make_unique<Signatures>(compiler_, names_);
    if (!decl || !signatures_->add(*decl, target))
      return false;
    addLifetimes(*decl, target);
    return true;
  }

private:
  void addDecl(const llvm::MDNode &pair) {
    auto *function = llvm::mdconst::dyn_extract_or_null<llvm::Function>(pair.getOperand(0));
    if (!function)
      return;
    const auto address = llvm::mdconst::extract<llvm::ConstantInt>(pair.getOperand(1));
    const auto *decl = dyn_cast<FunctionDecl>(reinterpret_cast<Decl *>(address->getZExtValue()));
    if (!decl)
      return;
    if (const auto *destructor = dyn_cast<CXXDestructorDecl>(decl))
      addDestructor(*destructor->getParent(), *function);
    const FunctionDecl *definition = decl->getDefinition();
    // Two declarations can share a symbol, by an asm label or extern "C" in two namespaces.
    const FunctionDecl *&known = decls_[function->getName()];
    if (definition || !known)
      known = definition ? definition : decl->getMostRecentDecl();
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

  static const char *exclusionOf(const FunctionDecl &decl) {
    if (decl.getMostRecentDecl()->hasAttr<NoInstrumentFunctionAttr>())
      return "it is marked no_instrument_function";
    const auto *method = dyn_cast<CXXMethodDecl>(&decl);
    if (method && method->getParent()->isLambda() &&
        (method->isLambdaStaticInvoker() || isa<CXXConversionDecl>(method)))
      return MadeByCompiler;
    return nullptr;
  }

  void locate(const FunctionDecl &decl, FunctionInfo &info) {
    const SourceManager &sources = compiler_.getSourceManager();
    // A function that a macro writes belongs to the macro's user.
    const SourceLocation location = sources.getExpansionLoc(decl.getLocation());
    if (location.isInvalid() || sources.isInSystemHeader(location) ||
        (decl.getBuiltinID() != 0 && !decl.isThisDeclarationADefinition()))
      info.flags |= InSystemHeader;
    const PresumedLoc place = sources.getPresumedLoc(location);
    if (place.isInvalid())
      return;
    info.file = absolutePath(place.getFilename());
    info.line = place.getLine();
  }

  const std::string &absolutePath(const char *spelled) {
    const auto [entry, isNew] = paths_.try_emplace(spelled);
    if (isNew) {
      llvm::SmallString<256> path(spelled);
      compiler_.getFileManager().makeAbsolutePath(path);
      llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
      compiler_.getLangOpts().remapPathPrefix(path);
      entry->second = path.str();
    }
    return entry->second;
  }

  const std::string &classesOf(const CXXRecordDecl &record) {
    const auto [entry, isNew] = classes_.try_emplace(&record);
    if (isNew) {
      llvm::SmallSetVector<const CXXRecordDecl *, 8> classes;
      classes.insert(&record);
      for (std::size_t index = 0; index < classes.size(); ++index) {
        entry->second.append(names_.scope(classes[index])).append("\n");
        for (const CXXBaseSpecifier &base : classes[index]->bases())
          classes.insert(base.getType()->getAsCXXRecordDecl());
      }
    }
    return entry->second;
  }

  static void addMarks(const Decl &decl, Marks &marks) {
    for (const AnnotateAttr *attribute : decl.getMostRecentDecl()->specific_attrs<AnnotateAttr>()) {
      StringRef text = attribute->getAnnotation();
      marks.skip |= text == StringRef(SkipAnnotation);
      if (text.consume_front(TagAnnotation) &&
          !StringRef("\n" + marks.tags).contains("\n" + text.str() + "\n"))
        marks.tags.append(text).append("\n");
    }
  }

  const Marks &marksOf(const DeclContext *context) {
    if (const auto found = marks_.find(context); found != marks_.end())
      return found->second;
    Marks marks;
    if (!context->isTranslationUnit()) {
      marks = marksOf(context->getParent());
      if (!context->isNamespace())
        addMarks(*cast<Decl>(context), marks);
    }
    return marks_[context] = std::move(marks);
  }

  CompilerInstance &compiler_;
  Names names_;
  std::unique_ptr<Signatures> signatures_;
  llvm::StringMap<const FunctionDecl *> decls_;
  llvm::DenseMap<const CXXRecordDecl *, llvm::Function *> destructors_;
  std::unordered_map<const char *, std::string> paths_;
  std::unordered_map<const CXXRecordDecl *, std::string> classes_;
  std::unordered_map<const DeclContext *, Marks> marks_;
};

} // namespace

std::unique_ptr<SourceFacts> makeDeclFacts(CompilerInstance &compiler) {
  compiler.getCodeGenOpts().EmitDeclMetadata = true;
  compiler.getCodeGenOpts().ClearASTBeforeBackend = false;
  return std::make_unique<DeclFacts>(compiler);
}

} // namespace weft
