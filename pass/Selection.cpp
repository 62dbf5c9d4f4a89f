#include "pass/Selection.h"

#include "common/abi/symbols/SymbolFacts.h"
#include "pass/Compilation.h"
#include "pass/Remarks.h"
#include "pass/weave/Survey.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace weft {
namespace {

using llvm::Function;
using llvm::StringRef;

constexpr const char *RemarkPass = "weft";

bool startsWithAny(StringRef text, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return text.starts_with(prefix); });
}

// The front end knows these by their lack of a declaration. This list serves when it is absent.
bool isNamedLikeHelper(StringRef symbol) {
  return startsWithAny(symbol,
                       {"_ZT", "_ZG", "_GLOBAL__", "__cxx_global_", "__clang_", "__tls_init",
                        "__dtor_", "__omp_", "__await_suspend_wrapper", "."}) ||
         symbol.contains(".omp_outlined") || symbol.contains(".__await_suspend_wrapper") ||
         (symbol.starts_with("_ZZ") && symbol.contains("8__invoke")) ||
         symbol.ends_with(".resolver") || symbol.ends_with(".inline");
}

// Whether the symbols are the complete and base variants of one constructor or destructor.
bool isBaseVariantOf(StringRef base, StringRef complete) {
  if (base.size() != complete.size())
    return false;
  const std::size_t at = std::ranges::mismatch(base, complete).in1 - base.begin();
  return at > 0 && at < base.size() && complete[at] == '1' && base[at] == '2' &&
         StringRef("CDI").contains(base[at - 1]) && base.substr(at + 1) == complete.substr(at + 1);
}

// Clang emits up to three functions for a constructor or destructor, and one holds its code.
bool isForwardingVariant(const Function &function, StringRef name) {
  const StringRef symbol = function.getName();
  if (!symbol.starts_with("_Z"))
    return false;
  const bool isDestructor = name.contains("::~") && symbol.ends_with("Ev");
  if (isDestructor && destructorVariant(symbol) == '0')
    return true;
  if (!isDestructor && !symbol.contains("C1") && !symbol.contains("CI1"))
    return false;
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call)
      return false;
    // An abstract class's complete destructor is only a trap.
    if (isDestructor && destructorVariant(symbol) == '1' && function.size() == 1 &&
        call->getIntrinsicID() == llvm::Intrinsic::trap)
      return true;
    return isBaseVariantOf(call->getCalledOperand()->getName(), symbol);
  });
}

// Without a signature nothing reads the frame but the twin, so any layout will do.
FrameLayout plainLayout(const Function &function) {
  const llvm::DataLayout &dataLayout = function.getParent()->getDataLayout();
  FrameLayout frame;
  const auto place = [&](llvm::Type *type) {
    const auto alignment = std::max<std::uint32_t>(8, dataLayout.getABITypeAlign(type).value());
    const std::uint32_t offset = llvm::alignTo(frame.size, alignment);
    frame.size = llvm::alignTo(offset + dataLayout.getTypeAllocSize(type).getKnownMinValue(), 8);
    frame.alignment = std::max(frame.alignment, alignment);
    return offset;
  };
  for (const llvm::Argument &argument : function.args())
    frame.argumentOffsets.push_back(place(argument.getType()));
  if (!function.getReturnType()->isVoidTy())
    frame.resultOffset = place(function.getReturnType());
  return frame;
}

bool isThunk(const Function &function) {
  return startsWithAny(function.getName(), {"_ZTh", "_ZTv", "_ZTc"});
}

// A remark belongs to a body. One about a declaration goes to its first caller.
const Function *remarkPlace(const Function &function) {
  if (!function.getContext().getDiagHandlerPtr()->isAnyRemarkEnabled(RemarkPass) &&
      !function.getContext().getLLVMRemarkStreamer())
    return nullptr;
  if (!function.isDeclaration())
    return &function;
  for (const llvm::User *user : function.users())
    if (const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user))
      return instruction->getFunction();
  return nullptr;
}

class Selector {
public:
  Selector(llvm::Module &module, const Compilation &compilation, const Immediates &immediates)
      : compilation_(compilation), options_(compilation.options), immediates_(immediates) {
    for (const llvm::GlobalIFunc &ifunc : module.ifuncs())
      resolvers_.insert(ifunc.getResolverFunction());
    findSkipMarks(module);
  }

  void consider(Function &function) {
    if (function.isIntrinsic() || (function.isDeclaration() && function.use_empty()) ||
        immediates_.copies.contains(&function))
      return;
    // Only a remark would want its name, which the demangler may take exponential time to spell.
    if (isThunk(function) && !remarkPlace(function))
      return;
    SourceTraits traits;
    Target target{&function, compilation_.describe(function, &traits)};
    if (function.isDeclaration())
      considerDeclaration(target, traits);
    else
      considerDefinition(std::move(target), traits);
  }

  Selection selection{.weaving = true};

private:
  // WEFT_SKIP on a function reaches the IR, so it holds without source facts too.
  void findSkipMarks(const llvm::Module &module) {
    const llvm::GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
    if (!annotations || !annotations->hasInitializer())
      return;
    for (const llvm::Value *operand : annotations->getInitializer()->operands()) {
      const auto *entry = llvm::cast<llvm::Constant>(operand);
      StringRef text;
      if (llvm::getConstantStringInfo(entry->getOperand(1), text) &&
          text == StringRef(SkipAnnotation))
        skipped_.insert(entry->getOperand(0)->stripPointerCasts());
    }
  }

  const char *exclusionOf(const Target &target, const SourceTraits &traits) const {
    const Function &function = *target.function;
    const StringRef space = target.info.namespaceName;
    if (traits.exclusion)
      return traits.exclusion;
    if (skipped_.contains(&function))
      return MarkedSkip;
    if (function.hasFnAttribute(llvm::Attribute::Naked))
      return "it is naked";
    if (resolvers_.contains(&function))
      return "it is an ifunc resolver";
    if (isThunk(function))
      return "it is a thunk";
    if (compilation_.source ? !traits.isKnown : isNamedLikeHelper(function.getName()))
      return MadeByCompiler;
    if ((space == "weft" || space.starts_with("weft::")) && function.isDiscardableIfUnused())
      return "it is part of Weft";
    if (function.hasFnAttribute(llvm::Attribute::AlwaysInline) &&
        (target.info.flags & InSystemHeader) && StringRef(target.info.file).contains("/clang/"))
      return "it stands for a machine instruction";
    if (isForwardingVariant(function, target.info.name))
      return "it only forwards to another variant of itself";
    return nullptr;
  }

  void considerDefinition(Target target, const SourceTraits &traits) {
    const Function &function = *target.function;
    const Subject subject{target.info.facts()};
    const bool inScope = options_.scope.matches(subject);
    const bool mayBeWovenElsewhere =
        function.isWeakForLinker() && !subject.function.is(InSystemHeader);
    const char *exclusion = inScope || mayBeWovenElsewhere ? exclusionOf(target, traits) : nullptr;
    if (exclusion)
      return remarkSkipped(function, target.info.name, exclusion);

    if (!inScope) {
      remarkSkipped(function, target.info.name, "it is out of scope");
      target.info.flags |= UnwovenCopy;
      if (mayBeWovenElsewhere)
        selection.unwovenCopies.push_back(std::move(target));
      return;
    }

    // Light weaving would miss the calls that are inlined, and `calls` asks for all of them.
    const bool isLight = options_.light.matches(subject) &&
                         (!options_.calls.matches(subject) || options_.callsIsSweeping());
    if (const char *obstacle = findObstacle(function, isLight))
      return remarkSkipped(function, target.info.name, obstacle);
    if (!isLight && immediates_.needInlining.contains(&function))
      return remarkSkipped(function, target.info.name, NeedsInlining);
    if (isLight)
      target.info.flags |= Light;
    else
      addFrame(compilation_, function, target);
    remarkWoven(function, target.info.name, isLight ? "light" : "exact");
    selection.definitions.push_back(std::move(target));
  }

  void considerDeclaration(const Target &target, const SourceTraits &traits) {
    const Subject subject{target.info.facts()};
    // Its definition has another file and module, so the scope may select it there and not here.
    const bool mayBeInScope =
        options_.scope.matches(subject) || (traits.isKnown && !subject.function.is(InSystemHeader));
    if (mayBeInScope && !traits.exclusion && !options_.light.matches(subject))
      selection.declarations.push_back(target.function);
  }

  const Compilation &compilation_;
  const Options &options_;
  const Immediates &immediates_;
  llvm::SmallPtrSet<const llvm::Value *, 4> resolvers_, skipped_;
};

} // namespace

char destructorVariant(std::string_view symbol) {
  // ABI tags may come between the variant and the closing `Ev`.
  for (std::size_t end = symbol.size() - 2; end >= 2 && end < symbol.size();
       end = symbol.rfind('B', end - 1))
    if (symbol[end - 2] == 'D' && llvm::isDigit(symbol[end - 1]))
      return symbol[end - 1];
  return '\0';
}

void remarkWoven(const Function &function, std::string_view name, std::string_view how) {
  if (const Function *place = remarkPlace(function))
    place->getContext().diagnose(llvm::OptimizationRemark(RemarkPass, "Woven", place)
                                 << "wove " << StringRef(name) << " (" << StringRef(how) << ")");
}

void remarkSkipped(const Function &function, std::string_view name, std::string_view reason) {
  if (const Function *place = remarkPlace(function))
    place->getContext().diagnose(llvm::OptimizationRemarkMissed(RemarkPass, "Skipped", place)
                                 << "skipped " << StringRef(name) << ": " << StringRef(reason));
}

void addFrame(const Compilation &compilation, const llvm::GlobalValue &declared, Target &target) {
  if (!compilation.source || !compilation.source->addSignature(declared, target))
    target.frame = plainLayout(*target.function);
}

FunctionInfo Compilation::describe(const llvm::GlobalValue &function, SourceTraits *traits) const {
  const StringRef symbol = llvm::GlobalValue::dropLLVMManglingEscape(function.getName());
  FunctionInfo info;
  const SourceTraits found = source ? source->describe(function, info) : SourceTraits{};
  if (!found.isKnown)
    info = factsFromSymbol(symbol);
  if (traits)
    *traits = found;

  info.symbol = symbol;
  info.module = options.moduleName(function.getParent()->getSourceFileName());
  if (const auto *code = llvm::dyn_cast_or_null<Function>(function.getAliaseeObject()))
    info.flags |= (code->doesNotThrow() ? NoThrow : 0U) | (code->doesNotReturn() ? NoReturn : 0U);
  info.flags |= function.hasLocalLinkage() ? LocalSymbol : 0U;
  return info;
}

Selection selectFunctions(llvm::Module &module, const Compilation &compilation,
                          const Immediates &immediates) {
  Selector selector(module, compilation, immediates);
  for (Function &function : module)
    selector.consider(function);
  return std::move(selector.selection);
}

} // namespace weft
