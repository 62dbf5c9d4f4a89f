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
//
// Some values must stay as Clang works them out: an immediate operand of assembly, and a condition
// that asks what the compiler knows, as with __builtin_constant_p. Those are pinned to that value.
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
  // `isAlwaysFolded` is false where plain Clang may emit the calls after all.
  void inspectCondition(clang::Stmt &parent, const clang::Expr *condition,
                        bool isAlwaysFolded = true);
  void inspectOperands(clang::GCCAsmStmt &assembly);
  void pin(clang::Stmt &parent, const clang::Expr &value);
  bool asksWhatIsKnown(const clang::Stmt &statement);
  bool asksWhatIsKnown(const clang::FunctionDecl &function);
  void inspectMember(clang::MemberExpr &member);
  bool callsHookedFunction(const clang::Stmt &statement) const;
  clang::Expr *unfolded(clang::Expr &value, std::int64_t folded);
  clang::Expr *number(std::int64_t value, clang::SourceLocation place) const;
  clang::FunctionDecl &mark();

  clang::ASTContext &context_;
  IsHooked isHooked_;
  llvm::MapVector<clang::Stmt **, std::int64_t> conditions_;
  llvm::SmallVector<clang::MemberExpr *> members_;
  llvm::DenseMap<const clang::FunctionDecl *, bool> asking_;
  clang::FunctionDecl *mark_ = nullptr;
};

} // namespace weft
