// Finds the fields inside the standard library's classes, by the compiler's own layout.
#pragma once

#include <clang/AST/DeclTemplate.h>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace weft {

// A base or a field, at any depth of an object.
struct Part {
  std::uint64_t bitOffset = 0;
  clang::QualType type;

  explicit operator bool() const { return !type.isNull(); }
  std::uint64_t offset() const { return bitOffset / 8; }
};

using Spellings = std::initializer_list<llvm::StringRef>;

// Those that are not virtual.
llvm::SmallVector<Part, 4> basesOf(Part whole);

// The shallowest field with one of the names. It does not look inside the user's own elements,
// comparators and allocators.
Part findPart(Part whole, Spellings names, bool mustBePointer = false);

// The class of a container's nodes, from the allocator that it holds for them. Null if it has none.
clang::QualType findNodeType(Part container);

// A nested class or a static member. Null if there is none.
template <class Member>
Member *findMember(const clang::CXXRecordDecl &record, llvm::StringRef name) {
  return record.lookup(&record.getASTContext().Idents.get(name)).template find_first<Member>();
}

// A file that only passes a container on instantiates neither its nodes nor its constants. This
// consumer does so at the end of the file, so that their layout is known.
std::unique_ptr<clang::ASTConsumer> makePartInstantiator(clang::CompilerInstance &compiler);

} // namespace weft
