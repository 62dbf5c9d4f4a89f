#include "pass/clang/LibraryParts.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>

#include <deque>

namespace weft {
namespace {

using namespace clang;
using Instance = ClassTemplateSpecializationDecl;

bool isLibraryClass(const CXXRecordDecl &record) {
  const NamespaceDecl *outermost = nullptr;
  for (const DeclContext *context = record.getParent(); context; context = context->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(context))
      outermost = space;
  return outermost && (outermost->getName() == "std" || outermost->getName() == "__gnu_cxx");
}

bool isNamed(const CXXRecordDecl *record, Spellings names) {
  return record && record->getIdentifier() && llvm::is_contained(names, record->getName()) &&
         isLibraryClass(*record);
}

bool isNode(const CXXRecordDecl *record) {
  return isNamed(record, {"_List_node", "_Fwd_list_node", "_Rb_tree_node", "_Hash_node",
                          "__list_node", "__forward_list_node", "__tree_node", "__hash_node"});
}

SmallVector<QualType, 4> typeArguments(const CXXRecordDecl *record) {
  SmallVector<QualType, 4> types;
  if (const auto *instance = dyn_cast_or_null<Instance>(record))
    for (const TemplateArgument &argument : instance->getTemplateArgs().asArray())
      for (const TemplateArgument &each :
           argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : argument)
        if (each.getKind() == TemplateArgument::Type)
          types.push_back(each.getAsType());
  return types;
}

// In libstdc++, a deleter that is a function pointer has the same name as the pointer it deletes.
bool isDataPointer(QualType type) {
  return type->isPointerType() && !type->isFunctionPointerType();
}

// The shallowest part that passes the test. A base has no name.
Part search(Part whole, llvm::function_ref<bool(Part, StringRef)> isWanted) {
  const auto given = typeArguments(whole ? whole.type->getAsCXXRecordDecl() : nullptr);
  for (std::deque<Part> pending{whole}; !pending.empty(); pending.pop_front()) {
    const Part outer = pending.front();
    const CXXRecordDecl *record = outer ? outer.type->getAsCXXRecordDecl() : nullptr;
    const auto isThis = [&](QualType type) { return type->getAsCXXRecordDecl() == record; };
    if (!record || !isLibraryClass(*record) || llvm::any_of(given, isThis))
      continue;
    const ASTRecordLayout &layout = record->getASTContext().getASTRecordLayout(record);
    for (const FieldDecl *field : record->fields()) {
      pending.push_back(
          {outer.bitOffset + layout.getFieldOffset(field->getFieldIndex()), field->getType()});
      if (isWanted(pending.back(), field->getName()))
        return pending.back();
    }
    for (const Part base : basesOf(outer))
      if (isWanted(pending.emplace_back(base), ""))
        return base;
  }
  return {};
}

// Whether a node can hold it, with no more than a pair left to instantiate.
bool canBeHeld(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!type->isIncompleteType())
    return !record || !record->isAbstract();
  return isNamed(record, {"pair", "__value_type", "__hash_value_type"}) &&
         llvm::all_of(typeArguments(record), canBeHeld);
}

class PartInstantiator final : public ASTConsumer {
public:
  explicit PartInstantiator(CompilerInstance &compiler) : compiler_(compiler) {}

private:
  void HandleTranslationUnit(ASTContext &context) override {
    // Instantiating adds types.
    for (std::size_t index = 0; index < context.getTypes().size(); ++index)
      if (const auto *type = dyn_cast<RecordType>(context.getTypes()[index]))
        if (auto *instance = dyn_cast<Instance>(type->getDecl());
            instance && !instance->isDependentType() &&
            !compiler_.getDiagnostics().hasErrorOccurred())
          instantiateParts(QualType(type, 0), *instance);
  }

  void instantiateParts(QualType type, Instance &instance) {
    Sema &sema = compiler_.getSema();
    const SourceLocation place = instance.getLocation();
    const CXXRecordDecl *definition = instance.getDefinition();
    if (!definition) {
      if (isNode(&instance) && canBeHeld(typeArguments(&instance).front()))
        sema.isCompleteType(place, type);
    } else if (isNamed(definition, {"basic_string"})) {
      if (const auto *header = findMember<CXXRecordDecl>(*definition, "_Rep"))
        sema.isCompleteType(place, sema.Context.getTypeDeclType(cast<TypeDecl>(header)));
    } else if (isNamed(definition, {"deque", "__deque_base"})) {
      auto *blockSize = findMember<VarDecl>(*definition, "__block_size");
      if (blockSize && !blockSize->getAnyInitializer() &&
          !typeArguments(definition).front()->isIncompleteType())
        sema.InstantiateVariableDefinition(place, blockSize);
    }
  }

  CompilerInstance &compiler_;
};

} // namespace

SmallVector<Part, 4> basesOf(Part whole) {
  const CXXRecordDecl &record = *whole.type->getAsCXXRecordDecl();
  const ASTContext &context = record.getASTContext();
  SmallVector<Part, 4> bases;
  for (const CXXBaseSpecifier &base : record.bases())
    if (!base.isVirtual())
      bases.push_back(
          {whole.bitOffset + context.toBits(context.getASTRecordLayout(&record).getBaseClassOffset(
                                 base.getType()->getAsCXXRecordDecl())),
           base.getType()});
  return bases;
}

Part findPart(Part whole, Spellings names, bool mustBePointer) {
  return search(whole, [&](Part part, StringRef name) {
    return llvm::is_contained(names, name) && (!mustBePointer || isDataPointer(part.type));
  });
}

QualType findNodeType(Part container) {
  QualType node;
  search(container, [&](Part part, StringRef /*name*/) {
    const auto arguments = typeArguments(part.type->getAsCXXRecordDecl());
    if (!arguments.empty() && isNode(arguments.front()->getAsCXXRecordDecl()))
      node = arguments.front();
    return !node.isNull();
  });
  return node;
}

std::unique_ptr<ASTConsumer> makePartInstantiator(CompilerInstance &compiler) {
  return std::make_unique<PartInstantiator>(compiler);
}

} // namespace weft
