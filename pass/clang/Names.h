// Spells functions and types as common/abi/FunctionFacts.h lays down. Each type and scope is spelled
// once.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/TypeOrdering.h>
#include <llvm/Support/StringSaver.h>

#include <string>

namespace weft {

// The class, and then its bases at any depth.
llvm::SmallVector<const clang::CXXRecordDecl *, 8> withBases(const clang::CXXRecordDecl &record);

class Names {
public:
  explicit Names(const clang::ASTContext &context);

  std::string function(const clang::FunctionDecl &function);
  std::string parameters(clang::QualType function);
  llvm::StringRef type(clang::QualType type);
  // An entry of FunctionFacts::types, without the canonical type.
  llvm::StringRef otherSpellings(clang::QualType type);
  // A namespace, class, enumeration or function, with all that encloses it.
  llvm::StringRef scope(const clang::DeclContext *context);

private:
  std::string qualifier(const clang::DeclContext *context);
  std::string spellScope(const clang::DeclContext &context);
  std::string spellTag(const clang::TagDecl &tag);
  std::string spellType(clang::QualType type, std::string declarator = {});
  void addTypedef(const clang::TypedefType &alias, clang::QualType type,
                  const std::string &declarator, std::string &spellings);
  std::string signOf(const clang::Type &type);
  std::string templateArguments(llvm::ArrayRef<clang::TemplateArgument> arguments);
  void addArgument(const clang::TemplateArgument &argument, std::string &list);
  unsigned lambdaNumber(const clang::CXXRecordDecl &lambda);

  const clang::ASTContext &context_;
  clang::PrintingPolicy policy_;
  llvm::BumpPtrAllocator memory_;
  llvm::UniqueStringSaver saver_{memory_};
  llvm::DenseMap<const clang::DeclContext *, llvm::StringRef> scopes_;
  llvm::DenseMap<clang::QualType, llvm::StringRef> types_, otherSpellings_;
  llvm::DenseMap<const clang::Decl *, unsigned> lambdaNumbers_;
};

} // namespace weft
