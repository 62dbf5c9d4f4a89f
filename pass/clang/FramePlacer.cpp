#include "pass/clang/FramePlacer.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/CodeGen/CodeGenABITypes.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/Module.h>

namespace weft {
namespace {

using namespace clang;
using CodeGen::ABIArgInfo;

// Walks a function's IR arguments beside what the convention predicts, and checks each against it.
class FrameBuilder {
public:
  FrameBuilder(const ASTContext &context, const llvm::DataLayout &scratchLayout,
               const llvm::Function &function)
      : context_(context), scratchLayout_(scratchLayout),
        layout_(function.getParent()->getDataLayout()), function_(function) {}

  FramePlace addResult(QualType type, const ABIArgInfo &passing) {
    if (passing.isIndirect())
      return addAddress();
    llvm::Type *returned = function_.getReturnType();
    if (returned->isVoidTy())
      return {type->isVoidType() ? 0 : reserveObject(type, 0)};

    const bool isDirect = passing.isDirect() || passing.isExtend();
    matches_ &= isDirect || type->isVoidType() ||
                (passing.isCoerceAndExpand() &&
                 passing.getUnpaddedCoerceAndExpandType() == passing.getCoerceAndExpandType());
    const std::uint32_t skipped = isDirect ? passing.getDirectOffset() : 0;
    const std::uint32_t offset = reserveObject(type, skipped + layout_.getTypeAllocSize(returned),
                                               layout_.getABITypeAlign(returned).value());
    frame.resultOffset = offset + skipped;
    return {offset};
  }

  FramePlace addArgument(QualType type, const ABIArgInfo &passing) {
    if (llvm::Type *padding = passing.getPaddingType())
      addPiece(padding, reserve(scratchLayout_.getTypeAllocSize(padding), 16));
    if (passing.isIndirect())
      return addAddress();
    if (passing.isIgnore())
      return {reserveObject(type, 0)};
    const bool isDirect = passing.isDirect() || passing.isExtend();
    if (!isDirect && !passing.isCoerceAndExpand()) {
      matches_ = false;
      return {};
    }

    llvm::Type *coerced = passing.getCoerceToType();
    const std::uint32_t skipped = isDirect ? passing.getDirectOffset() : 0;
    const std::uint32_t offset =
        reserveObject(type, skipped + scratchLayout_.getTypeAllocSize(coerced),
                      scratchLayout_.getABITypeAlign(coerced).value());
    auto *pieces = llvm::dyn_cast<llvm::StructType>(coerced);
    if (pieces && (!isDirect || (passing.isDirect() && passing.getCanBeFlattened())))
      addPieces(*pieces, offset + skipped, !isDirect);
    else
      addPiece(coerced, offset + skipped);
    return {offset};
  }

  bool matches() const { return matches_ && frame.argumentOffsets.size() == function_.arg_size(); }

  FrameLayout frame;

private:
  std::uint32_t reserve(std::uint64_t size, std::uint64_t alignment) {
    alignment = std::max<std::uint64_t>(alignment, 8);
    const std::uint32_t offset = llvm::alignTo(frame.size, alignment);
    frame.size = llvm::alignTo(offset + std::max<std::uint64_t>(size, 1), 8);
    frame.alignment = std::max<std::uint32_t>(frame.alignment, alignment);
    return offset;
  }

  // The registers that carry an object can be larger than it.
  std::uint32_t reserveObject(QualType type, std::uint64_t size, std::uint64_t alignment = 1) {
    if (type->isVoidType())
      return reserve(size, alignment);
    const TypeInfoChars own = context_.getTypeInfoInChars(type);
    return reserve(std::max<std::uint64_t>(size, own.Width.getQuantity()),
                   std::max<std::uint64_t>(alignment, own.Align.getQuantity()));
  }

  const llvm::Argument *nextArgument() {
    const std::size_t index = frame.argumentOffsets.size();
    matches_ &= index < function_.arg_size();
    return matches_ ? function_.getArg(index) : nullptr;
  }

  FramePlace addAddress() {
    const llvm::Argument *argument = nextArgument();
    matches_ &= argument && argument->getType()->isPointerTy();
    frame.argumentOffsets.push_back(reserve(layout_.getPointerSize(), 1));
    return {frame.argumentOffsets.back(), true};
  }

  void addPiece(llvm::Type *type, std::uint32_t offset) {
    const llvm::Argument *argument = nextArgument();
    matches_ &=
        argument && !argument->hasByValAttr() &&
        argument->getType()->getTypeID() == type->getTypeID() &&
        layout_.getTypeAllocSize(argument->getType()) == scratchLayout_.getTypeAllocSize(type);
    frame.argumentOffsets.push_back(offset);
  }

  void addPieces(llvm::StructType &pieces, std::uint32_t offset, bool hasPadding) {
    const llvm::StructLayout &places = *scratchLayout_.getStructLayout(&pieces);
    for (unsigned index = 0; index < pieces.getNumElements(); ++index) {
      llvm::Type *piece = pieces.getElementType(index);
      if (!hasPadding || !ABIArgInfo::isPaddingForCoerceAndExpand(piece))
        addPiece(piece, offset + places.getElementOffset(index));
    }
  }

  const ASTContext &context_;
  const llvm::DataLayout &scratchLayout_;
  const llvm::DataLayout &layout_;
  const llvm::Function &function_;
  bool matches_ = true;
};

bool hasKnownSize(QualType type) {
  return type->isVoidType() || (!type->isIncompleteType() && !type->isSizelessType());
}

} // namespace

FramePlacer::FramePlacer(CompilerInstance &compiler)
    : context_(compiler.getASTContext()), scratch_(std::make_unique<llvm::LLVMContext>()),
      options_(std::make_unique<CodeGenOptions>()) {
  // The compiler's other options would have it read profiles and prepare debug information again.
  options_->FloatABI = compiler.getCodeGenOpts().FloatABI;
  options_->setStructReturnConvention(compiler.getCodeGenOpts().getStructReturnConvention());
  generator_ = std::unique_ptr<CodeGenerator>(CreateLLVMCodeGen(
      compiler.getDiagnostics(), "weft", &compiler.getVirtualFileSystem(),
      compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), *options_, *scratch_));
  generator_->Initialize(context_);
}

FramePlacer::~FramePlacer() = default;

std::optional<PlacedCall> FramePlacer::place(const FunctionDecl &decl,
                                             const llvm::Function &function) {
  // A register holds a small object at its far end on a big-endian CPU.
  if (function.getParent()->getDataLayout().isBigEndian() || !hasKnownSize(decl.getReturnType()) ||
      !llvm::all_of(decl.parameters(), [](const ParmVarDecl *parameter) {
        return hasKnownSize(parameter->getType());
      }))
    return std::nullopt;

  // With virtual bases, one variant of a constructor or destructor takes a table after `this`.
  const bool mayTakeVtt = isa<CXXConstructorDecl, CXXDestructorDecl>(decl) &&
                          cast<CXXMethodDecl>(decl).getParent()->getNumVBases() > 0;
  std::optional<PlacedCall> call = placeVariant(decl, function, false);
  return call || !mayTakeVtt ? call : placeVariant(decl, function, true);
}

std::optional<PlacedCall> FramePlacer::placeVariant(const FunctionDecl &decl,
                                                    const llvm::Function &function, bool withVtt) {
  const auto *method = dyn_cast<CXXMethodDecl>(&decl);
  const bool hasThis = method && method->isImplicitObjectMemberFunction();
  const auto *prototype = decl.getType()->getAs<FunctionProtoType>();

  llvm::SmallVector<CanQualType, 8> types(unsigned{hasThis} + withVtt, context_.VoidPtrTy);
  llvm::SmallVector<std::size_t, 8> parameterIndexes;
  for (unsigned index = 0; prototype && index < prototype->getNumParams(); ++index) {
    parameterIndexes.push_back(types.size());
    types.push_back(context_.getCanonicalParamType(prototype->getParamType(index)));
    if (prototype->getExtParameterInfo(index).hasPassObjectSize())
      types.push_back(context_.getCanonicalType(context_.getSizeType()));
  }
  const CanQualType result = context_.getCanonicalType(decl.getReturnType()).getUnqualifiedType();
  const CodeGen::CGFunctionInfo &convention = CodeGen::arrangeFreeFunctionCall(
      generator_->CGM(), result, types, decl.getType()->castAs<FunctionType>()->getExtInfo(),
      decl.isVariadic() ? CodeGen::RequiredArgs(types.size()) : CodeGen::RequiredArgs::All);

  FrameBuilder builder(context_, generator_->GetModule()->getDataLayout(), function);
  PlacedCall call{.result = builder.addResult(result, convention.getReturnInfo())};
  llvm::SmallVector<FramePlace, 8> places;
  for (const auto &argument : convention.arguments())
    places.push_back(builder.addArgument(argument.type, argument.info));
  if (!builder.matches())
    return std::nullopt;

  call.frame = std::move(builder.frame);
  if (hasThis)
    call.self = places.front();
  for (const std::size_t index : parameterIndexes)
    call.parameters.push_back(places[index]);
  return call;
}

} // namespace weft
