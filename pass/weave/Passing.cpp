#include "pass/weave/Passing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

constexpr unsigned WordBytes = 8;
constexpr unsigned MaxStackWords = 64;
constexpr unsigned StackAlignment = 16;

// Counts the registers that a value takes. False if they are not all ones that the trampoline
// keeps: it has neither wide vectors nor the x87 stack.
bool countRegisters(Type *type, Registers &used) {
  if (type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64)) {
    ++used.integers;
  } else if (type->isIntegerTy(128)) {
    used.integers = alignTo(used.integers, 2) + 2;
  } else if (type->isIEEELikeFPTy()) {
    ++used.vectors;
  } else if (const auto *vector = dyn_cast<FixedVectorType>(type)) {
    ++used.vectors;
    const std::uint64_t bits = vector->getPrimitiveSizeInBits();
    return (bits == 64 || bits == 128) && vector->getNumElements() > 1 &&
           vector->getScalarSizeInBits() >= 8;
  } else if (type->isArrayTy()) {
    for (std::uint64_t index = 0; index < type->getArrayNumElements(); ++index)
      if (index == WordBytes || !countRegisters(type->getArrayElementType(), used))
        return false;
  } else {
    return type->isVoidTy() || (type->isStructTy() && all_of(type->subtypes(), [&](Type *part) {
                                  return countRegisters(part, used);
                                }));
  }
  return true;
}

bool fitIn(Registers used, Registers available) {
  return used.integers <= available.integers && used.vectors <= available.vectors;
}

bool takesOneWord(const Type &type) {
  return type.isPointerTy() || type.isFloatTy() || type.isDoubleTy() ||
         (type.isIntegerTy() && type.getIntegerBitWidth() <= 64);
}

bool usesUsualRegisters(const Function &function) {
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return !function.getFnAttribute("use-soft-float").getValueAsBool() &&
         none_of(split(features, ','), [](StringRef feature) {
           return is_contained<StringRef>({"-sse", "-sse2", "-fp-armv8", "-neon"}, feature);
         });
}

} // namespace

bool hasUsualConvention(const Function &function) {
  return is_contained<CallingConv::ID>({CallingConv::C, CallingConv::Fast},
                                       function.getCallingConv()) &&
         !function.isVarArg() && !function.hasFnAttribute("no_caller_saved_registers") &&
         !function.hasFnAttribute("aarch64_pstate_sm_enabled") &&
         none_of(function.args(), [](const Argument &argument) {
           return argument.hasNestAttr() || argument.hasAttribute(Attribute::SwiftSelf) ||
                  argument.hasSwiftErrorAttr();
         });
}

std::optional<unsigned> stackWordsOf(const Function &function, const PassingRules &rules) {
  const Module &module = *function.getParent();
  Registers results;
  if (!hasUsualConvention(function) || module.getOverrideStackAlignment() > StackAlignment ||
      !countRegisters(function.getReturnType(), results) || !fitIn(results, rules.results))
    return std::nullopt;

  // gprof counts only calls that come from the program's own code.
  if (function.hasFnAttribute("instrument-function-entry-inlined") ||
      function.hasFnAttribute("fentry-call"))
    return std::nullopt;

  const DataLayout &dataLayout = module.getDataLayout();
  Registers used;
  std::uint64_t bytes = 0;
  for (const Argument &argument : function.args()) {
    Type *type = argument.getType();
    if (argument.hasStructRetAttr() && !rules.resultAddressIsArgument)
      continue;
    if (Type *copied = argument.getParamByValType()) {
      const Align alignment = argument.getParamAlign().value_or(dataLayout.getABITypeAlign(copied));
      const std::uint64_t size = dataLayout.getTypeAllocSize(copied);
      if (alignment > StackAlignment || size == 0)
        return std::nullopt;
      bytes = alignTo(alignTo(bytes, alignment) + size, WordBytes);
      continue;
    }
    Registers after = used;
    if (!countRegisters(type, after))
      return std::nullopt;
    // An __int128 or an array may leave registers unused, which this count does not follow.
    if (fitIn(after, rules.arguments))
      used = after;
    else if (takesOneWord(*type) && none_of(function.args(), [](const Argument &other) {
               return other.getType()->isIntegerTy(128) || other.getType()->isAggregateType();
             }))
      bytes += WordBytes;
    else
      return std::nullopt;
  }
  if (bytes > std::uint64_t{MaxStackWords} * WordBytes ||
      (used.vectors + results.vectors != 0 && !usesUsualRegisters(function)))
    return std::nullopt;
  return bytes / WordBytes;
}

} // namespace weft
