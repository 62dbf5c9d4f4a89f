#include "pass/clang/FoldedConditions.h"

#include "pass/DeadReferences.h"
#include "pass/clang/Synthesis.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>

namespace weft {

using namespace clang;

namespace {

const FunctionDecl *calleeOf(const Stmt &statement) {
  if (const auto *call = dyn_cast<CallExpr>(&statement))
    return call->getDirectCallee();
  const auto *construction = dyn_cast<CXXConstructExpr>(&statement);
  return construction ? construction->getConstructor() : nullptr;
}

} // namespace

void FoldedConditions::inspect(Stmt &statement) {
  if (auto *branch = dyn_cast<IfStmt>(&statement); branch && !branch->isConstexpr()) {
    inspectCondition(statement, branch->isConsteval() ? nullptr : branch->getCond());
  } else if (auto *choice = dyn_cast<SwitchStmt>(&statement)) {
    inspectCondition(statement, choice->getCond());
  } else if (auto *ternary = dyn_cast<ConditionalOperator>(&statement)) {
    inspectCondition(statement, ternary->getCond());
  } else if (auto *logic = dyn_cast<BinaryOperator>(&statement); logic && logic->isLogicalOp()) {
    inspectCondition(statement, logic->getLHS());
    inspectCondition(statement, logic->getRHS(), /*isAlwaysFolded=*/false);
  } else if (auto *member = dyn_cast<MemberExpr>(&statement)) {
    inspectMember(*member);
  } else if (auto *assembly = dyn_cast<GCCAsmStmt>(&statement)) {
    inspectOperands(*assembly);
  } else if (auto *call = dyn_cast<CallExpr>(&statement); call && call->getNumArgs() != 0) {
    // As __builtin_expect and abs, which Clang folds when their argument is known.
    const unsigned builtin = call->getBuiltinCallee();
    if (builtin == Builtin::BI__builtin_expect ||
        builtin == Builtin::BI__builtin_expect_with_probability ||
        (builtin != 0 && context_.BuiltinInfo.isPredefinedLibFunction(builtin)))
      inspectCondition(statement, call->getArg(0));
  }
}

void FoldedConditions::inspectCondition(Stmt &parent, const Expr *condition, bool isAlwaysFolded) {
  if (!condition || !condition->isPRValue() || condition->isValueDependent() ||
      !condition->getType()->isIntegralOrEnumerationType() ||
      context_.getIntWidth(condition->getType()) > 64)
    return;
  if (asksWhatIsKnown(*condition)) {
    if (isAlwaysFolded)
      pin(parent, *condition);
    return;
  }
  // The operands of these are conditions of their own, and coverage tools count them so.
  const Expr *core = condition->IgnoreParenImpCasts();
  while (isa<UnaryOperator>(core) && cast<UnaryOperator>(core)->getOpcode() == UO_LNot)
    core = cast<UnaryOperator>(core)->getSubExpr()->IgnoreParenImpCasts();
  if (const auto *logic = dyn_cast<BinaryOperator>(core); logic && logic->isLogicalOp())
    return;

  Expr::EvalResult folded;
  if (!callsHookedFunction(*condition) || !condition->EvaluateAsInt(folded, context_))
    return;
  for (Stmt *&child : parent.children())
    if (child == condition)
      conditions_.insert({&child, folded.Val.getInt().extOrTrunc(64).getRawData()[0]});
}

void FoldedConditions::inspectOperands(GCCAsmStmt &assembly) {
  for (unsigned index = 0; index < assembly.getNumInputs(); ++index) {
    TargetInfo::ConstraintInfo constraint(assembly.getInputConstraint(index), "");
    if (context_.getTargetInfo().validateInputConstraint({}, constraint) &&
        !constraint.allowsRegister() && !constraint.allowsMemory())
      pin(assembly, *assembly.getInputExpr(index));
  }
}

// Otherwise Clang could not work it out once a function that it calls has been edited.
void FoldedConditions::pin(Stmt &parent, const Expr &value) {
  Expr::EvalResult folded;
  if (isa<ConstantExpr>(value) || value.isValueDependent() ||
      !value.EvaluateAsInt(folded, context_))
    return;
  for (Stmt *&child : parent.children())
    if (child == &value)
      child = ConstantExpr::Create(context_, cast<Expr>(child), folded.Val);
}

bool FoldedConditions::asksWhatIsKnown(const Stmt &statement) {
  if (isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement))
    return false;
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&statement))
    return asksWhatIsKnown(*argument->getExpr());
  const FunctionDecl *callee = calleeOf(statement);
  return (callee && asksWhatIsKnown(*callee)) ||
         llvm::any_of(statement.children(),
                      [&](const Stmt *child) { return child && asksWhatIsKnown(*child); });
}

bool FoldedConditions::asksWhatIsKnown(const FunctionDecl &function) {
  if (const unsigned builtin = function.getBuiltinID())
    return builtin == Builtin::BI__builtin_constant_p ||
           builtin == Builtin::BI__builtin_object_size ||
           builtin == Builtin::BI__builtin_dynamic_object_size;
  const FunctionDecl *definition = nullptr;
  const Stmt *body = function.isConstexpr() ? function.getBody(definition) : nullptr;
  if (!body)
    return false;
  // A recursive call adds nothing.
  if (const auto [entry, isNew] = asking_.try_emplace(definition, false); !isNew)
    return entry->second;
  bool asks = asksWhatIsKnown(*body);
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      asks = asks || asksWhatIsKnown(*initializer->getInit());
  return asking_[definition] = asks;
}

// For `settings().level`, Clang makes the call, but takes the field from what it has worked out.
void FoldedConditions::inspectMember(MemberExpr &member) {
  const Expr *base = member.getBase();
  Expr::EvalResult folded;
  if (isa<FieldDecl>(member.getMemberDecl()) && member.getType()->isIntegralOrEnumerationType() &&
      (member.isArrow() || base->isGLValue()) && callsHookedFunction(*base) &&
      !asksWhatIsKnown(*base) && member.EvaluateAsInt(folded, context_, Expr::SE_AllowSideEffects))
    members_.push_back(&member);
}

bool FoldedConditions::callsHookedFunction(const Stmt &statement) const {
  if (isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, LambdaExpr>(statement))
    return false;
  if (const auto *call = dyn_cast<CallExpr>(&statement);
      call && call->isUnevaluatedBuiltinCall(context_))
    return false;
  const FunctionDecl *callee = calleeOf(statement);
  return (callee && !callee->isTrivial() && isHooked_(*callee)) ||
         llvm::any_of(statement.children(),
                      [&](const Stmt *child) { return child && callsHookedFunction(*child); });
}

void FoldedConditions::apply() {
  for (const auto &[place, folded] : conditions_)
    *place = unfolded(*cast<Expr>(*place), folded);
  // `base.field` becomes `(&base + 0)->field`.
  for (MemberExpr *member : members_) {
    Expr *base = member->getBase();
    const SourceLocation place = base->getBeginLoc();
    if (!member->isArrow())
      base =
          UnaryOperator::Create(context_, base, UO_AddrOf, context_.getPointerType(base->getType()),
                                VK_PRValue, OK_Ordinary, place, false, {});
    member->setBase(BinaryOperator::Create(context_, base, unfolded(*number(0, place), 0), BO_Add,
                                           base->getType(), VK_PRValue, OK_Ordinary, place, {}));
    member->setArrow(true);
  }
  conditions_.clear();
  members_.clear();
}

Expr *FoldedConditions::unfolded(Expr &value, std::int64_t folded) {
  Expr *call = callTo(mark(),
                      {castTo(context_, context_.LongLongTy, CK_IntegralCast, &value),
                       number(folded, value.getBeginLoc())},
                      value.getSourceRange());
  const QualType type = value.getType();
  return castTo(context_, type, type->isBooleanType() ? CK_IntegralToBoolean : CK_IntegralCast,
                call);
}

Expr *FoldedConditions::number(std::int64_t value, SourceLocation place) const {
  return IntegerLiteral::Create(context_, llvm::APInt(64, value, true), context_.LongLongTy, place);
}

FunctionDecl &FoldedConditions::mark() {
  if (mark_)
    return *mark_;
  const QualType wide = context_.LongLongTy;
  const auto nothrow = FunctionProtoType::ExtProtoInfo().withExceptionSpec(EST_BasicNoexcept);
  FunctionDecl *test = declareFunction(context_, "__builtin_is_constant_evaluated",
                                       context_.getFunctionType(context_.BoolTy, {}, nothrow));
  test->addAttr(BuiltinAttr::CreateImplicit(context_, Builtin::BI__builtin_is_constant_evaluated));

  mark_ = declareFunction(context_, UnfoldedMark,
                          context_.getFunctionType(wide, {wide, wide}, nothrow));
  std::array<ParmVarDecl *, 2> parameters;
  for (auto [index, parameter] : llvm::enumerate(parameters)) {
    parameter =
        ParmVarDecl::Create(context_, mark_, {}, {}, nullptr, wide, nullptr, SC_None, nullptr);
    parameter->setScopeInfo(0, index);
  }
  mark_->setParams(parameters);
  Expr *quotient = BinaryOperator::Create(
      context_, castTo(context_, wide, CK_LValueToRValue, referTo(*parameters[0], {})),
      castTo(context_, wide, CK_IntegralCast, callTo(*test, {}, {})), BO_Div, wide, VK_PRValue,
      OK_Ordinary, {}, {});
  mark_->setBody(CompoundStmt::Create(
      context_, {ReturnStmt::Create(context_, {}, quotient, nullptr)}, {}, {}, {}));
  mark_->setConstexprKind(ConstexprSpecKind::Constexpr);
  mark_->setImplicitlyInline();
  // So that it leaves no counters or debug information behind.
  mark_->setImplicit();
  mark_->addAttr(NoDebugAttr::CreateImplicit(context_));
  mark_->addAttr(AsmLabelAttr::CreateImplicit(context_, UnfoldedMark));
  return *mark_;
}

} // namespace weft
