#include "pass/clang/Names.h"

#include <clang/AST/DeclTemplate.h>

namespace weft {

using namespace clang;

namespace {

// Nested templates can double a name's length at each level.
constexpr std::size_t MaxArgumentListBytes = 4096;

void addToList(std::string &list, StringRef item) {
  if (!list.empty())
    list += ", ";
  list += item;
}

} // namespace

Names::Names(const ASTContext &context) : policy_(context.getLangOpts()) {
  policy_.Bool = true;
  policy_.SuppressTagKeyword = true;
  policy_.SuppressUnwrittenScope = true;
  policy_.AnonymousTagLocations = false;
  policy_.UsePreferredNames = false;
  policy_.SplitTemplateClosers = false;
  policy_.UseVoidForZeroParams = false;
}

std::string Names::function(const FunctionDecl &function) {
  std::string name = qualifier(function.getDeclContext());
  if (const auto *conversion = dyn_cast<CXXConversionDecl>(&function)) {
    name += "operator ";
    name += type(conversion->getConversionType());
  } else if (isa<CXXConstructorDecl, CXXDestructorDecl>(function)) {
    const CXXRecordDecl &owner = *cast<CXXMethodDecl>(function).getParent();
    name += isa<CXXDestructorDecl>(function) ? "~" : "";
    name += owner.getIdentifier() ? owner.getName().str() : spellTag(owner);
  } else {
    name += function.getNameAsString();
  }
  if (const TemplateArgumentList *arguments = function.getTemplateSpecializationArgs())
    name += (name.back() == '<' ? " " : "") + templateArguments(arguments->asArray());
  return name;
}

std::string Names::parameters(const FunctionDecl &function) {
  const auto *prototype = function.getType()->getAs<FunctionProtoType>();
  if (!prototype)
    return "()";
  std::string list;
  for (const QualType parameter : prototype->param_types())
    addToList(list, type(parameter.getCanonicalType().getUnqualifiedType()));
  if (prototype->isVariadic())
    addToList(list, "...");

  std::string text = "(" + list + ")";
  text += prototype->isConst() ? " const" : "";
  text += prototype->isVolatile() ? " volatile" : "";
  if (prototype->getRefQualifier() != RQ_None)
    text += prototype->getRefQualifier() == RQ_LValue ? " &" : " &&";
  return text;
}

StringRef Names::type(QualType type) {
  type = type.getCanonicalType();
  if (const auto found = types_.find(type); found != types_.end())
    return found->second;
  const StringRef text = saver_.save(spellType(type));
  return types_[type] = text;
}

StringRef Names::scope(const DeclContext *context) {
  if (const auto found = scopes_.find(context); found != scopes_.end())
    return found->second;
  const StringRef text = saver_.save(spellScope(*context));
  return scopes_[context] = text;
}

std::string Names::qualifier(const DeclContext *context) {
  const StringRef outer = scope(context);
  return outer.empty() ? "" : outer.str() + "::";
}

std::string Names::spellScope(const DeclContext &context) {
  if (context.isTranslationUnit())
    return "";
  if (const auto *enclosing = dyn_cast<FunctionDecl>(&context))
    return function(*enclosing);
  if (const auto *tag = dyn_cast<TagDecl>(&context))
    return qualifier(tag->getDeclContext()) + spellTag(*tag);
  const auto *space = dyn_cast<NamespaceDecl>(&context);
  if (space && !space->isInline() && !space->isAnonymousNamespace())
    return qualifier(space->getParent()) + space->getName().str();
  return scope(context.getParent()).str();
}

std::string Names::spellTag(const TagDecl &tag) {
  if (const auto *record = dyn_cast<CXXRecordDecl>(&tag); record && record->isLambda())
    return "{lambda#" + std::to_string(lambdaNumber(*record)) + "}";
  if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(&tag)) {
    ArrayRef<TemplateArgument> arguments = instance->getTemplateArgs().asArray();
    while (!arguments.empty() && arguments.back().getIsDefaulted())
      arguments = arguments.drop_back();
    return tag.getName().str() + templateArguments(arguments);
  }
  if (tag.getIdentifier())
    return tag.getName().str();
  const TypedefNameDecl *alias = tag.getTypedefNameForAnonDecl();
  return alias ? alias->getName().str() : "{unnamed}";
}

std::string Names::spellType(QualType type) {
  const std::string qualifiers = type.getQualifiers().getAsString(policy_);
  if (const TagDecl *tag = type->getAsTagDecl())
    return qualifiers + (qualifiers.empty() ? "" : " ") + scope(tag).str();

  if (type->isPointerType() || type->isReferenceType()) {
    const StringRef target = this->type(type->getPointeeType());
    // After an array's or a function's type, the sign belongs in the middle.
    if (!target.ends_with(")") && !target.ends_with("]") &&
        !type->getPointeeType()->isFunctionType() && !target.contains("(*")) {
      const char *sign = type->isPointerType() ? "*" : type->isLValueReferenceType() ? "&" : "&&";
      return target.str() + (target.ends_with("*") ? "" : " ") + sign + qualifiers;
    }
  }
  return type.getAsString(policy_);
}

std::string Names::templateArguments(ArrayRef<TemplateArgument> arguments) {
  std::string list;
  for (const TemplateArgument &argument : arguments)
    addArgument(argument, list);
  return list.size() > MaxArgumentListBytes ? "<...>" : "<" + list + ">";
}

void Names::addArgument(const TemplateArgument &argument, std::string &list) {
  if (argument.getKind() == TemplateArgument::Pack) {
    for (const TemplateArgument &element : argument.pack_elements())
      addArgument(element, list);
  } else if (argument.getKind() == TemplateArgument::Type) {
    addToList(list, type(argument.getAsType()));
  } else {
    std::string text;
    llvm::raw_string_ostream stream(text);
    argument.print(policy_, stream, /*IncludeType=*/false);
    addToList(list, text);
  }
}

unsigned Names::lambdaNumber(const CXXRecordDecl &lambda) {
  if (!lambdaNumbers_.contains(&lambda)) {
    const DeclContext &context = *lambda.getLexicalDeclContext();
    unsigned count = 0;
    // Listing a namespace in full would load all of a precompiled header.
    for (const Decl *decl : context.isFileContext() ? context.noload_decls() : context.decls())
      if (const auto *record = dyn_cast<CXXRecordDecl>(decl); record && record->isLambda())
        lambdaNumbers_[record] = ++count;
  }
  return lambdaNumbers_.try_emplace(&lambda, 1).first->second;
}

} // namespace weft
