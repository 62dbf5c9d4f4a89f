// What a signature says of each type, worked out once per translation unit.
#pragma once

#include "common/values/Signature.h"
#include "pass/clang/Names.h"

#include <clang/Frontend/CompilerInstance.h>

#include <deque>
#include <vector>

namespace weft {

// A type's line in a signature, before the types that it refers to have numbers.
struct TypeShape {
  struct Field {
    std::uint64_t bitOffset;
    std::uint64_t bitWidth;
    clang::QualType type;
    std::string name;
  };

  TypeKind kind = TypeKind::Opaque;
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;
  llvm::StringRef spelling;
  clang::QualType target;
  // Those that follow the target.
  llvm::SmallVector<std::uint64_t, 5> details;
  std::vector<Field> fields;
  // Enumerators or bases, each after a tab.
  std::string memberText;
  // From a system header, with fields that are not meant for its users.
  bool isForeign = false;
};

class TypeShapes {
public:
  TypeShapes(clang::CompilerInstance &compiler, Names &names)
      : compiler_(compiler), context_(compiler.getASTContext()), names_(names) {}

  const TypeShape &of(clang::QualType type);
  // As a field or an element, where one line serves all pointers.
  const TypeShape &ofPart(clang::QualType type);
  const TypeShape &ofThis(const clang::CXXMethodDecl &method);

private:
  // As in Member.
  struct BasePlace {
    std::int64_t offset = 0, vtableDistance = 0, offsetInVirtualBase = 0;
  };

  TypeShape build(clang::QualType type);
  void describeScalar(clang::QualType type, TypeShape &shape) const;
  void describeEnum(const clang::EnumDecl &decl, TypeShape &shape) const;
  void describeRecord(clang::QualType type, TypeShape &shape);
  void addBases(const clang::CXXRecordDecl &record, TypeShape &shape);
  void addFields(const clang::RecordDecl &record, std::uint64_t bitOffset, TypeShape &shape);
  void addBasePlaces(const clang::CXXRecordDecl &record, BasePlace place, std::string &text);

  clang::CompilerInstance &compiler_;
  clang::ASTContext &context_;
  Names &names_;
  std::deque<TypeShape> shapes_;
  llvm::DenseMap<clang::QualType, const TypeShape *> byType_;
  llvm::DenseMap<std::pair<const clang::CXXRecordDecl *, unsigned>, const TypeShape *> byClass_;
};

// Numbers the names that are repeated, since they become the keys of one JSON object.
void makeDistinct(llvm::ArrayRef<std::string *> names);

// Recognises strings, containers, tuples, variants, optionals and smart pointers of libstdc++ and
// libc++ by their members' names. False for any other class. That, or a layout that is not
// understood, leaves the shape as it is.
bool describeLibraryClass(clang::QualType type, TypeShape &shape);

} // namespace weft
