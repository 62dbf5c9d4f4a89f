#include "pass/clang/DeclDescriber.h"

#include "pass/clang/RecordedPath.h"
#include "pass/clang/SystemHeaders.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/CompilerInstance.h>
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

bool neverReturnsNull(const FunctionDecl &decl) {
  const OverloadedOperatorKind kind = decl.getOverloadedOperator();
  const auto *prototype = decl.getType()->getAs<FunctionProtoType>();
  return ((kind == OO_New || kind == OO_Array_New) && prototype &&
          !isUnresolvedExceptionSpec(prototype->getExceptionSpecType()) &&
          !prototype->isNothrow()) ||
         decl.getMostRecentDecl()->hasAttr<ReturnsNonNullAttr>() ||
         decl.getReturnType()->getNullability() == NullabilityKind::NonNull;
}

std::uint32_t declaredFlags(const FunctionDecl &decl) {
  const auto flagIf = [](bool holds, FunctionFlag flag) { return holds ? flag : 0U; };
  const std::uint32_t flags = HasDeclaration | flagIf(neverReturnsNull(decl), NeverReturnsNull);
  const auto *method = dyn_cast<CXXMethodDecl>(&decl);
  if (!method)
    return flags | flagIf(decl.getCanonicalDecl()->getStorageClass() == SC_Static, DeclaredStatic);
  return flags | flagIf(method->getAccess() == AS_public, DeclaredPublic) |
         flagIf(method->getAccess() == AS_protected, DeclaredProtected) |
         flagIf(method->getAccess() == AS_private, DeclaredPrivate) |
         flagIf(method->isVirtual(), DeclaredVirtual) | flagIf(method->isStatic(), DeclaredStatic) |
         flagIf(method->isConst(), DeclaredConst) |
         flagIf(isa<CXXConstructorDecl>(method), DeclaredConstructor) |
         flagIf(isa<CXXDestructorDecl>(method), DeclaredDestructor);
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
  info.types = typesOf(decl);
  info.flags |= declaredFlags(decl);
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

// Users write a type as the header does, and the definition may differ.
std::string DeclDescriber::typesOf(const FunctionDecl &decl) {
  std::string types = names.type(decl.getReturnType().getUnqualifiedType()).str();
  const auto addEntry = [&](auto typeIn) {
    const std::size_t start = types.size();
    for (const FunctionDecl *each : decl.redecls())
      if (each->getNumParams() == decl.getNumParams())
        if (const StringRef others = names.otherSpellings(typeIn(*each));
            !StringRef(types).substr(start).contains(others))
          types += others;
    types += '\n';
  };
  addEntry([](const FunctionDecl &each) { return each.getReturnType(); });
  for (unsigned index = 0; index < decl.getNumParams(); ++index)
    addEntry([&](const FunctionDecl &each) { return each.getParamDecl(index)->getType(); });
  types.resize(types.find_last_not_of('\n') + 2);
  return types;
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
  if (isNew)
    for (const CXXRecordDecl *each : withBases(record))
      entry->second.append(names.scope(each)).append("\n");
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
