#include "pass/GuessedMemory.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

constexpr std::uint64_t MaxObjectBytes = 256;
// Object n lies at FirstAddress + n * Spacing.
constexpr std::uint64_t FirstAddress = 1 << 30, Spacing = 2 * MaxObjectBytes;

std::optional<std::uint64_t> numberIn(const Constant *value) {
  if (const auto *cast = dyn_cast_or_null<ConstantExpr>(value))
    value = cast->getOpcode() == Instruction::IntToPtr ? cast->getOperand(0) : nullptr;
  if (isa_and_nonnull<ConstantPointerNull>(value))
    return 0;
  const auto *number = dyn_cast_or_null<ConstantInt>(value);
  return number ? number->getValue().tryZExtValue() : std::nullopt;
}

Constant *constantOf(std::uint64_t number, Type &type, const DataLayout &layout) {
  if (type.isIntegerTy())
    return ConstantInt::get(&type, APInt(64, number).zextOrTrunc(type.getIntegerBitWidth()));
  return ConstantExpr::getIntToPtr(constantOf(number, *layout.getIntPtrType(&type), layout), &type);
}

} // namespace

Constant *GuessedMemory::allocate(const AllocaInst &local) {
  const std::optional<TypeSize> size = local.getAllocationSize(layout_);
  if (!size || size->isScalable() || *size > MaxObjectBytes || !layout_.isLittleEndian())
    return nullptr;
  objects_.emplace_back().bytes.resize(*size);
  Constant *address =
      constantOf(FirstAddress + (objects_.size() - 1) * Spacing, *local.getType(), layout_);
  renew(address);
  return address;
}

void GuessedMemory::renew(Constant *address) {
  if (Object *object = find(address).object)
    object->branchesAtStart = unknownBranches_;
}

GuessedMemory::Place GuessedMemory::find(Constant *address) {
  const std::uint64_t distance = numberIn(address).value_or(0) - FirstAddress;
  if (distance / Spacing >= objects_.size() || !address->getType()->isPointerTy())
    return {};
  return {&objects_[distance / Spacing], distance % Spacing};
}

GuessedMemory::Byte GuessedMemory::read(Constant *address, std::uint64_t index) {
  if (const auto [object, offset] = find(address); object) {
    object->wasRead = true;
    return offset + index < object->bytes.size() ? object->bytes[offset + index] : Byte();
  }
  if (address && address->getType()->isPointerTy())
    address = ConstantFoldLoadFromConstPtr(
        address, Type::getInt8Ty(address->getContext()),
        APInt(layout_.getIndexTypeSizeInBits(address->getType()), index), layout_);
  return numberIn(address);
}

void GuessedMemory::write(Place place, std::uint64_t index, Byte byte) {
  Object &object = *place.object;
  if (place.offset + index >= object.bytes.size() || object.bytes[place.offset + index] == byte)
    return;
  object.bytes[place.offset + index] = object.branchesAtStart == unknownBranches_ ? byte : Byte();
  lateChanges_ += object.wasRead;
}

Constant *GuessedMemory::load(Constant *address, Type &type) {
  if (!type.isIntOrPtrTy() || layout_.getTypeStoreSize(&type) > sizeof(std::uint64_t))
    return nullptr;
  std::uint64_t number = 0;
  for (std::uint64_t index = layout_.getTypeStoreSize(&type); index-- > 0;) {
    const Byte byte = read(address, index);
    if (!byte)
      return nullptr;
    number = number << 8 | *byte;
  }
  return constantOf(number, type, layout_);
}

void GuessedMemory::store(Constant *address, Constant *value, Type &type) {
  const Place place = find(address);
  if (!place.object || place.object->bytes.empty())
    return forget(value);
  if (holds(value))
    place.object->pointees.push_back(value);
  const std::optional<std::uint64_t> number = numberIn(value);
  const std::uint64_t size = layout_.getTypeStoreSize(&type).getKnownMinValue();
  for (std::uint64_t index = 0; index < std::min(size, MaxObjectBytes); ++index)
    write(place, index, number && size <= sizeof *number ? Byte(*number >> 8 * index) : Byte());
}

void GuessedMemory::copy(Constant *address, Constant *source, Constant *size) {
  const Place place = find(address);
  if (!place.object)
    return;
  const std::optional<std::uint64_t> count = numberIn(size);
  if (!count)
    return forget(address);
  for (std::uint64_t index = 0; index < std::min(*count, MaxObjectBytes); ++index)
    write(place, index, read(source, index));
}

void GuessedMemory::forget(Constant *address) {
  Object *object = find(address).object;
  if (!object || object->bytes.empty())
    return;
  object->bytes.clear();
  lateChanges_ += object->wasRead;
  for (Constant *pointee : object->pointees)
    forget(pointee);
}

} // namespace weft
