// Keeps the calls of constexpr functions that the source makes at run time.
//
// Even at -O0, Clang works out a condition such as `if (enabled())` if it can, and emits neither
// the call nor the other branch. So the condition is passed through this function, which gives it
// back wherever the language needs a constant, and which Clang cannot work out anywhere else:
//
//   constexpr long long __weft_unfolded(long long value, long long folded) noexcept {
//     return value / __builtin_is_constant_evaluated();
//   }
//
// pass/DeadReferences.h reads `folded`, and takes the calls out of the IR again.
#pragma once

#include <clang/AST/ASTContext.h>

#include <functional>

namespace weft {

class FoldedConditions {
public:
  using IsHooked = std::function<bool(const clang::FunctionDecl &)>;

  FoldedConditions(clang::ASTContext &context, IsHooked isHooked)
      : context_(context), isHooked_(std::move(isHooked)) {}

  // Notes the statement's own operands that Clang would fold.
  void inspect(clang::Stmt &statement);
  // Edits them. It comes after, since no caller of an edited function can be folded any more.
  void apply();

private:
  void inspectCondition(clang::Stmt &parent, const clang::Expr *condition);
  void inspectMember(clang::MemberExpr &member);
  bool callsHookedFunction(const clang::Stmt &statement) const;
  clang::Expr *unfolded(clang::Expr &value, std::int64_t folded);
  clang::Expr *number(std::int64_t value, clang::SourceLocation place) const;
  clang::FunctionDecl &mark();

  clang::ASTContext &context_;
  IsHooked isHooked_;
  llvm::MapVector<clang::Stmt **, std::int64_t> conditions_;
  llvm::SmallVector<clang::MemberExpr *> members_;
  clang::FunctionDecl *mark_ = nullptr;
};

} // namespace weft
