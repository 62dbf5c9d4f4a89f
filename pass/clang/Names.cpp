#include "pass/clang/Names.h"

#include "common/pointcut/Types.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SetVector.h>

namespace weft {

using namespace clang;

namespace {

// Nested templates and function types can double a name's length at each level.
constexpr std::size_t MaxListBytes = 4096;

void addToList(std::string &list, StringRef item) {
  if (!list.empty())
    list += ", ";
  list += item;
}

std::string boundOf(const ArrayType &array) {
  if (const auto *fixed = dyn_cast<ConstantArrayType>(&array))
    return "[" + std::to_string(fixed->getSize().getZExtValue()) + "]";
  return isa<VariableArrayType>(array) ? "[*]" : "[]";
}

bool isReserved(const NamedDecl &decl) {
  return decl.getIdentifier() &&
         isReservedInAllContexts(decl.getIdentifier()->isReserved(decl.getLangOpts()));
}

// Pointcuts turn these into their canonical types, so no site needs to hold them.
bool isWellKnown(const std::string &alias) {
  Array<char> resolved;
  syntax::appendTypes(alias + " ", resolved);
  return StringRef(resolved.data(), resolved.size()) != alias + " ";
}

std::string withDeclarator(Qualifiers qualifiers, StringRef name, const std::string &declarator) {
  return (qualifiers.hasConst() ? "const " : "") +
         std::string(qualifiers.hasVolatile() ? "volatile " : "") + name.str() +
         (declarator.empty() ? "" : " ") + declarator;
}

} // namespace

SmallVector<const CXXRecordDecl *, 8> withBases(const CXXRecordDecl &record) {
  llvm::SmallSetVector<const CXXRecordDecl *, 8> classes;
  classes.insert(&record);
  for (std::size_t index = 0; index < classes.size(); ++index)
    for (const CXXBaseSpecifier &base : classes[index]->bases())
      if (const CXXRecordDecl *decl = base.getType()->getAsCXXRecordDecl())
        classes.insert(decl);
  return classes.takeVector();
}

Names::Names(const ASTContext &context) : context_(context), policy_(context.getLangOpts()) {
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

std::string Names::parameters(QualType function) {
  const auto *prototype = function->getAs<FunctionProtoType>();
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

void Names::addTypedef(const TypedefType &alias, QualType type, const std::string &declarator,
                       std::string &spellings) {
  const TypedefNameDecl &decl = *alias.getDecl();
  // The likes of value_type would add much text, and name nothing that a user would look for.
  if (isReserved(decl) || isa<ClassTemplateSpecializationDecl>(decl.getDeclContext()))
    return;
  const std::string name = qualifier(decl.getDeclContext()) + decl.getName().str();
  if (isWellKnown(name) || name == this->type(alias.desugar()))
    return;
  spellings += '\t' + withDeclarator(type.getQualifiers() - alias.desugar().getQualifiers(), name,
                                     declarator);
}

StringRef Names::otherSpellings(QualType whole) {
  const auto [entry, isNew] = otherSpellings_.try_emplace(whole);
  if (!isNew)
    return entry->second;
  std::string spellings, declarator;
  QualType type = whole;
  while (true) {
    if (const auto *alias = type->getAs<TypedefType>()) {
      addTypedef(*alias, type, declarator, spellings);
      type = alias->desugar().withCVRQualifiers(type.getCVRQualifiers());
    } else if (type->isPointerType() || type->isReferenceType()) {
      declarator.insert(0, signOf(*type) + (type.isConstQualified() ? "const " : ""));
      type = type->getPointeeType();
    } else {
      break;
    }
  }
  if (const CXXRecordDecl *record = type->getAsCXXRecordDecl(); record && record->hasDefinition())
    for (const CXXRecordDecl *base : withBases(*record->getDefinition()))
      if (base != record->getDefinition() && !isReserved(*base))
        spellings += "\t+" + withDeclarator(type.getQualifiers(), scope(base), declarator);
  // A class that is incomplete now may have bases by the end of the file.
  if (type->isIncompleteType() && !type->isVoidType()) {
    otherSpellings_.erase(entry);
    return saver_.save(spellings);
  }
  return entry->second = saver_.save(spellings);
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

// Works from the outside in, as C's declarators do: `declarator` holds what has been passed, such as
// `(*)[3]`. Clang's own printer would spell the classes within by other rules, and at any length.
std::string Names::spellType(QualType type, std::string declarator) {
  if (const ArrayType *array = context_.getAsArrayType(type))
    return spellType(array->getElementType(), declarator + boundOf(*array));
  if (const auto *function = type->getAs<FunctionType>()) {
    const std::string list = parameters(type);
    const auto *prototype = dyn_cast<FunctionProtoType>(function);
    declarator += list.size() > MaxListBytes ? "(...)" : list;
    declarator += prototype && prototype->isNothrow() ? " noexcept" : "";
    return spellType(function->getReturnType(), declarator);
  }

  const std::string qualifiers = type.getQualifiers().getAsString(policy_);
  if (const std::string sign = signOf(*type); !sign.empty()) {
    const QualType target = type->getPointeeType();
    declarator.insert(0, sign + qualifiers + (qualifiers.empty() || declarator.empty() ? "" : " "));
    const bool needsBrackets = target->isFunctionType() || target->isArrayType();
    return spellType(target, needsBrackets ? "(" + declarator + ")" : declarator);
  }
  const TagDecl *tag = type->getAsTagDecl();
  return (tag ? qualifiers + (qualifiers.empty() ? "" : " ") + scope(tag).str()
              : type.getAsString(policy_)) +
         (declarator.empty() || declarator[0] == '[' ? "" : " ") + declarator;
}

// Empty unless it is a pointer or a reference.
std::string Names::signOf(const Type &type) {
  if (const auto *member = type.getAs<MemberPointerType>())
    return scope(member->getMostRecentCXXRecordDecl()).str() + "::*";
  if (type.isReferenceType())
    return type.isLValueReferenceType() ? "&" : "&&";
  return type.isPointerType() ? "*" : "";
}

std::string Names::templateArguments(ArrayRef<TemplateArgument> arguments) {
  std::string list;
  for (const TemplateArgument &argument : arguments)
    addArgument(argument, list);
  return list.size() > MaxListBytes ? "<...>" : "<" + list + ">";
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
