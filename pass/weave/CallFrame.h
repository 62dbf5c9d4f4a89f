// Moves arguments and results in and out of the frame that an armed call shows to advice.
#pragma once

#include "common/abi/Site.h"
#include "pass/Selection.h"

#include <llvm/IR/IRBuilder.h>

namespace weft {

class CallFrame {
public:
  CallFrame(llvm::IRBuilderBase &builder, const FrameLayout &layout, llvm::Value *address)
      : builder_(builder), layout_(layout), address_(address) {}

  // `spareBytes` follow the values, and are not the runtime's.
  static llvm::AllocaInst *allocate(llvm::IRBuilderBase &builder, const FrameLayout &layout,
                                    unsigned spareBytes = 0) {
    const std::size_t size = FrameHeaderBytes + layout.size + spareBytes;
    llvm::AllocaInst *frame = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), size));
    frame->setAlignment(llvm::Align(layout.alignment));
    return frame;
  }

  // Tells the runtime how deep the stack is.
  static llvm::Value *stackPosition(llvm::IRBuilderBase &builder) {
    return builder.CreateIntrinsic(llvm::Intrinsic::frameaddress, {builder.getPtrTy()},
                                   {builder.getInt32(0)});
  }

  void storeArgument(llvm::Argument &argument) const {
    store(layout_.argumentOffsets[argument.getArgNo()], &argument, argument.hasSExtAttr());
  }
  llvm::Value *loadArgument(unsigned index, llvm::Type *type) const {
    return load(layout_.argumentOffsets[index], type);
  }

  void storeResult(llvm::Value *result, const llvm::AttributeList &attributes) const {
    store(layout_.resultOffset, result, attributes.hasRetAttr(llvm::Attribute::SExt));
  }
  llvm::Value *loadResult(llvm::Type *type) const { return load(layout_.resultOffset, type); }

  void returnResult(llvm::Type *type) const {
    builder_.CreateRet(type->isVoidTy() ? nullptr : loadResult(type));
  }

private:
  // A bool or a _BitInt must fill its bytes to be an object that advice can read.
  llvm::Type *inMemory(llvm::Type *type) const {
    return type->isIntegerTy() ? builder_.getIntNTy(llvm::alignTo(type->getIntegerBitWidth(), 8))
                               : type;
  }

  llvm::Value *place(std::uint32_t offset) const {
    return builder_.CreateConstInBoundsGEP1_32(builder_.getInt8Ty(), address_,
                                               FrameHeaderBytes + offset);
  }
  llvm::Align alignment(std::uint32_t offset) const {
    return llvm::commonAlignment(llvm::Align(layout_.alignment), FrameHeaderBytes + offset);
  }

  void store(std::uint32_t offset, llvm::Value *value, bool isSigned) const {
    value = builder_.CreateIntCast(value, inMemory(value->getType()), isSigned);
    builder_.CreateAlignedStore(value, place(offset), alignment(offset));
  }
  llvm::Value *load(std::uint32_t offset, llvm::Type *type) const {
    return builder_.CreateTrunc(
        builder_.CreateAlignedLoad(inMemory(type), place(offset), alignment(offset)), type);
  }

  llvm::IRBuilderBase &builder_;
  const FrameLayout &layout_;
  llvm::Value *address_;
};

} // namespace weft
