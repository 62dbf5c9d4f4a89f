#include "pass/clang/DeclDescriber.h"

#include "pass/clang/RecordedPath.h"
#include "pass/clang/SystemHeaders.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Path.h>

namespace weft {

using namespace clang;

namespace {

const char *exclusionOf(const FunctionDecl &decl) {
  if (decl.getMostRecentDecl()->hasAttr<NoInstrumentFunctionAttr>())
    return "it is marked no_instrument_function";
  const auto *method = dyn_cast<CXXMethodDecl>(&decl);
  if (method && method->getParent()->isLambda() &&
      (method->isLambdaStaticInvoker() || isa<CXXConversionDecl>(method)))
    return MadeByCompiler;
  return nullptr;
}

} // namespace

DeclDescriber::DeclDescriber(CompilerInstance &compiler, const Options &options)
    : names(compiler.getASTContext()), compiler_(compiler), options_(options) {}

SourceTraits DeclDescriber::describe(const FunctionDecl &decl, FunctionInfo &info) {
  info.name = names.function(decl);
  info.parameters = names.parameters(decl.getType());
  info.namespaceName = names.scope(decl.getEnclosingNamespaceContext());
  if (const auto *method = dyn_cast<CXXMethodDecl>(&decl))
    info.classes = classesOf(*method->getParent());
  locate(decl, info);

  Marks marks = marksOf(decl.getDeclContext());
  addMarks(decl, marks);
  info.tags = std::move(marks.tags);
  return {true, marks.skip ? MarkedSkip : exclusionOf(decl)};
}

bool DeclDescriber::selects(const Pointcut &pointcut, const FunctionDecl &decl) {
  if (pointcut.empty())
    return false;
  FunctionInfo info;
  const SourceTraits traits = describe(decl, info);
  info.module = options_.moduleName(compiler_.getFrontendOpts().Inputs.front().getFile());
  return !traits.exclusion && pointcut.matches({info.facts()});
}

void DeclDescriber::locate(const FunctionDecl &decl, FunctionInfo &info) {
  const bool isSystem = isInSystemHeader(compiler_, decl.getLocation());
  if (isSystem || (decl.getBuiltinID() != 0 && !decl.isThisDeclarationADefinition()))
    info.flags |= InSystemHeader;
  const SourceManager &sources = compiler_.getSourceManager();
  const PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(decl.getLocation()));
  if (place.isInvalid())
    return;
  info.file = absolutePath(place.getFilename(), isSystem);
  info.line = place.getLine();
}

const std::string &DeclDescriber::absolutePath(const char *spelled, bool isSystem) {
  const auto [entry, isNew] = paths_.try_emplace(spelled);
  if (isNew) {
    llvm::SmallString<256> path(spelled);
    compiler_.getFileManager().makeAbsolutePath(path);
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    compiler_.getLangOpts().remapPathPrefix(path);
    entry->second = path.str();
    recordedFiles_.try_emplace(entry->second, recordedPath(compiler_, spelled, isSystem));
  }
  return entry->second;
}

const std::string &DeclDescriber::classesOf(const CXXRecordDecl &record) {
  const auto [entry, isNew] = classes_.try_emplace(&record);
  if (isNew) {
    llvm::SmallSetVector<const CXXRecordDecl *, 8> classes;
    classes.insert(&record);
    for (std::size_t index = 0; index < classes.size(); ++index) {
      entry->second.append(names.scope(classes[index])).append("\n");
      for (const CXXBaseSpecifier &base : classes[index]->bases())
        classes.insert(base.getType()->getAsCXXRecordDecl());
    }
  }
  return entry->second;
}

void DeclDescriber::addMarks(const Decl &decl, Marks &marks) {
  for (const AnnotateAttr *attribute : decl.getMostRecentDecl()->specific_attrs<AnnotateAttr>()) {
    StringRef text = attribute->getAnnotation();
    marks.skip |= text == StringRef(SkipAnnotation);
    if (text.consume_front(TagAnnotation) &&
        !StringRef("\n" + marks.tags).contains("\n" + text.str() + "\n"))
      marks.tags.append(text).append("\n");
  }
}

const DeclDescriber::Marks &DeclDescriber::marksOf(const DeclContext *context) {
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

} // namespace weft
