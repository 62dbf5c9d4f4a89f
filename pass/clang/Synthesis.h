// Builds the few pieces of syntax that the edits of bodies add.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace weft {

// No name lookup finds it.
inline clang::FunctionDecl *declareFunction(clang::ASTContext &context, llvm::StringRef name,
                                            clang::QualType type) {
  return clang::FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                                     &context.Idents.get(name), type, nullptr, clang::SC_Extern);
}

inline clang::Expr *castTo(const clang::ASTContext &context, clang::QualType type,
                           clang::CastKind kind, clang::Expr *value) {
  auto *cast =
      clang::ImplicitCastExpr::Create(context, type, kind, value, nullptr, clang::VK_PRValue, {});
  // Sanitizers check only the conversions that a programmer may have overlooked.
  cast->setIsPartOfExplicitCast(true);
  return cast;
}

inline clang::Expr *referTo(clang::ValueDecl &decl, clang::SourceLocation place) {
  return clang::DeclRefExpr::Create(decl.getASTContext(), {}, {}, &decl, false, place,
                                    decl.getType(), clang::VK_LValue);
}

inline clang::Expr *addressOf(clang::FunctionDecl &function, clang::SourceLocation place) {
  const clang::ASTContext &context = function.getASTContext();
  return castTo(context, context.getPointerType(function.getType()),
                clang::CK_FunctionToPointerDecay, referTo(function, place));
}

inline clang::Expr *callTo(clang::FunctionDecl &function, llvm::ArrayRef<clang::Expr *> arguments,
                           clang::SourceRange place) {
  return clang::CallExpr::Create(function.getASTContext(), addressOf(function, place.getBegin()),
                                 arguments, function.getReturnType(), clang::VK_PRValue,
                                 place.getEnd(), {});
}

} // namespace weft
