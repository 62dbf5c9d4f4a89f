#include "pass/clang/TypeShapes.h"

#include "pass/clang/SystemHeaders.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/VTableBuilder.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace weft {

using namespace clang;

namespace {

// Every function repeats the types that it takes, so each type's line has a bound.
constexpr std::size_t MaxFields = 64;
constexpr std::size_t MaxEnumerators = 512;

bool isReservedName(StringRef name) {
  return name.size() > 1 && name[0] == '_' && (name[1] == '_' || llvm::isUpper(name[1]));
}

// `signed char` and `unsigned char` are mostly used as small integers.
bool isCharacter(QualType type) {
  return type->isAnyCharacterType() && !type->isSpecificBuiltinType(BuiltinType::SChar) &&
         !type->isSpecificBuiltinType(BuiltinType::UChar);
}

// Reading what is volatile, such as a device's register, may change it.
bool isCString(QualType type) {
  return type->isPointerType() && isCharacter(type->getPointeeType()) &&
         !type->getPointeeType().isVolatileQualified();
}

bool isInStandardLibrary(StringRef spelling) {
  return spelling.starts_with("std::") || spelling.starts_with("__gnu_cxx::");
}

// As timespec or std::pair: its fields are its interface. Padding may have reserved names.
bool hasPlainFields(const RecordDecl &record) {
  return llvm::all_of(record.fields(),
                      [](const FieldDecl *field) {
                        return field->getAccess() == AS_public || field->getAccess() == AS_none;
                      }) &&
         !record.field_empty() && !isReservedName(record.field_begin()->getName());
}

void limitFields(TypeShape &shape) {
  if (shape.fields.size() <= MaxFields)
    return;
  shape.fields.resize(MaxFields);
  shape.details[0] |= shape.kind == TypeKind::Struct;
}

std::string nameOf(const FieldDecl &field) {
  const auto *closure = dyn_cast<CXXRecordDecl>(field.getParent());
  if (!closure || !closure->isLambda() || field.getFieldIndex() >= closure->capture_size())
    return field.getName().str();
  const LambdaCapture &capture = closure->captures_begin()[field.getFieldIndex()];
  return capture.capturesVariable() ? capture.getCapturedVar()->getName().str() : "this";
}

} // namespace

void makeDistinct(llvm::ArrayRef<std::string *> names) {
  llvm::StringMap<unsigned> uses, nextNumber;
  for (const std::string *name : names)
    ++uses[*name];
  for (std::string *name : names) {
    if (uses[*name] == 1)
      continue;
    unsigned &number = nextNumber[*name];
    while (!uses.try_emplace(*name + std::to_string(number), 1).second)
      ++number;
    *name += std::to_string(number++);
  }
}

const TypeShape &TypeShapes::of(QualType type) {
  type = type.getCanonicalType().getUnqualifiedType();
  if (const TypeShape *known = byType_.lookup(type))
    return *known;
  const TypeShape &shape = shapes_.emplace_back(build(type));
  byType_[type] = &shape;
  return shape;
}

const TypeShape &TypeShapes::ofPart(QualType type) {
  const bool isAddress = type->isPointerType() && !isCString(type);
  return of(isAddress ? QualType(context_.VoidPtrTy) : type);
}

const TypeShape &TypeShapes::ofThis(const CXXMethodDecl &method) {
  const CXXRecordDecl &record = *method.getParent();
  const bool hasVtable = record.isDynamicClass() && !isa<CXXConstructorDecl>(method);
  const auto key = std::pair(&record, unsigned{hasVtable});
  if (const TypeShape *known = byClass_.lookup(key))
    return *known;

  const ASTRecordLayout &layout = context_.getASTRecordLayout(&record);
  TypeShape shape = of(context_.getPointerType(
      method.getFunctionObjectParameterType().getCanonicalType().getUnqualifiedType()));
  shape.kind = TypeKind::This;
  shape.details = {static_cast<std::uint64_t>(layout.getSize().getQuantity()), hasVtable};
  addBasePlaces(record, {}, shape.memberText);
  auto *vtables = dyn_cast<ItaniumVTableContext>(context_.getVTableContext());
  for (const CXXBaseSpecifier &base : record.vbases()) {
    const CXXRecordDecl *decl = base.getType()->getAsCXXRecordDecl();
    if (vtables)
      addBasePlaces(*decl,
                    {layout.getVBaseClassOffset(decl).getQuantity(),
                     -vtables->getVirtualBaseOffsetOffset(&record, decl).getQuantity()},
                    shape.memberText);
  }
  return *(byClass_[key] = &shapes_.emplace_back(std::move(shape)));
}

void TypeShapes::addBasePlaces(const CXXRecordDecl &record, BasePlace place, std::string &text) {
  if (place.offset != 0 || place.vtableDistance != 0)
    llvm::raw_string_ostream(text) << '\t' << place.offset << ' ' << place.vtableDistance << ' '
                                   << (place.vtableDistance != 0 ? place.offsetInVirtualBase : 0)
                                   << ' ' << names_.scope(&record);
  for (const CXXBaseSpecifier &base : record.bases()) {
    const CXXRecordDecl *decl = base.getType()->getAsCXXRecordDecl();
    if (base.isVirtual())
      continue;
    const std::int64_t step =
        context_.getASTRecordLayout(&record).getBaseClassOffset(decl).getQuantity();
    addBasePlaces(
        *decl, {place.offset + step, place.vtableDistance, place.offsetInVirtualBase + step}, text);
  }
}

TypeShape TypeShapes::build(QualType type) {
  TypeShape shape{.kind = type->isVoidType() ? TypeKind::Void : TypeKind::Opaque,
                  .spelling = names_.type(type)};
  if (type->isIncompleteType() || type->isFunctionType() || type->isSizelessType() ||
      type->isVariableArrayType())
    return shape;
  const TypeInfoChars info = context_.getTypeInfoInChars(type);
  shape.size = info.Width.getQuantity();
  shape.alignment = info.Align.getQuantity();

  const auto refersTo = [&](TypeKind kind, QualType target,
                            std::initializer_list<std::uint64_t> details) {
    shape.kind = kind;
    shape.target = target;
    shape.details = details;
  };
  if (const auto *enumeration = dyn_cast_or_null<EnumDecl>(type->getAsTagDecl()))
    describeEnum(*enumeration, shape);
  else if (type->isRecordType())
    describeRecord(type, shape);
  else if (const ConstantArrayType *array = context_.getAsConstantArrayType(type))
    refersTo(TypeKind::Array, array->getElementType(), {array->getSize().getZExtValue()});
  else if (const auto *vector = type->getAs<VectorType>(); vector && !type->isExtVectorBoolType())
    refersTo(TypeKind::Array, vector->getElementType(), {vector->getNumElements()});
  else if (const auto *complex = type->getAs<ComplexType>())
    refersTo(TypeKind::Array, complex->getElementType(), {2});
  else if (const auto *atomic = type->getAs<AtomicType>())
    refersTo(TypeKind::Wrapper, atomic->getValueType(), {0});
  else if (type->isReferenceType())
    refersTo(TypeKind::Reference, type->getPointeeType(), {});
  else if (isCString(type))
    refersTo(TypeKind::CString, type->getPointeeType(), {});
  else
    describeScalar(type, shape);
  return shape;
}

void TypeShapes::describeScalar(QualType type, TypeShape &shape) const {
  if (type->isBooleanType()) {
    shape.kind = TypeKind::Bool;
  } else if (isCharacter(type)) {
    shape.kind = TypeKind::Character;
    shape.details = {type->isSignedIntegerType()};
  } else if (type->isIntegerType() && shape.size <= 16) {
    shape.kind = type->isSignedIntegerType() ? TypeKind::Signed : TypeKind::Unsigned;
    if (const auto *bitInt = type->getAs<BitIntType>())
      shape.details = {bitInt->getNumBits()};
  } else if (type->isRealFloatingType() && !type->isIbm128Type()) {
    shape.kind = TypeKind::Float;
    shape.details = {llvm::APFloat::semanticsPrecision(context_.getFloatTypeSemantics(type))};
  } else if (type->isPointerType() || type->isNullPtrType()) {
    shape.kind = TypeKind::Pointer;
  }
}

void TypeShapes::describeEnum(const EnumDecl &decl, TypeShape &shape) const {
  const bool isSigned = decl.getIntegerType()->isSignedIntegerType();
  shape.kind = TypeKind::Enum;
  shape.details = {isSigned};
  std::size_t count = 0;
  for (const EnumConstantDecl *enumerator : decl.enumerators()) {
    if (++count > MaxEnumerators)
      break;
    llvm::APSInt value = enumerator->getInitVal().extOrTrunc(context_.getCharWidth() * shape.size);
    value.setIsSigned(isSigned);
    shape.memberText += "\t" + llvm::toString(value, 10) + " " + enumerator->getName().str();
  }
}

void TypeShapes::describeRecord(QualType type, TypeShape &shape) {
  const RecordDecl &record = *type->getAsRecordDecl();
  const auto *cxxRecord = dyn_cast<CXXRecordDecl>(&record);
  if (isInStandardLibrary(shape.spelling) && describeLibraryClass(type, shape))
    return limitFields(shape);
  shape.kind = TypeKind::Struct;
  shape.details = {0};
  if (cxxRecord)
    addBases(*cxxRecord, shape);
  addFields(record, 0, shape);
  makeDistinct(
      llvm::to_vector(llvm::map_range(shape.fields, [](auto &field) { return &field.name; })));
  limitFields(shape);

  const bool isEmpty = cxxRecord && cxxRecord->isEmpty();
  if (isEmpty || hasPlainFields(record))
    return;
  shape.isForeign = isInSystemHeader(compiler_, record.getLocation());
  if (!isInStandardLibrary(shape.spelling))
    return;

  // A duration, an atomic or an array is one value in a class. The rest are the library's own.
  const TypeShape::Field *only = nullptr;
  if (shape.fields.size() == 1 && shape.fields[0].bitWidth == 0)
    only = shape.fields.data();
  const TypeKind inner = only ? of(only->type).kind : TypeKind::Opaque;
  if (inner != TypeKind::Opaque && inner != TypeKind::Struct && shape.details[0] == 0) {
    shape.kind = TypeKind::Wrapper;
    shape.target = only->type;
    shape.details = {only->bitOffset / context_.getCharWidth()};
  } else {
    shape.kind = TypeKind::Opaque;
    shape.details.clear();
  }
  shape.isForeign = false;
  shape.fields.clear();
}

void TypeShapes::addBases(const CXXRecordDecl &record, TypeShape &shape) {
  for (const CXXBaseSpecifier &base : record.bases()) {
    const CXXRecordDecl *decl = base.getType()->getAsCXXRecordDecl();
    if (decl->isEmpty())
      continue;
    const TypeShape &inner = of(base.getType());
    // Where a virtual base lies depends on the complete object.
    if (base.isVirtual()) {
      shape.details[0] |= inner.kind != TypeKind::Struct || !inner.fields.empty();
      continue;
    }
    const std::uint64_t offset =
        context_.toBits(context_.getASTRecordLayout(&record).getBaseClassOffset(decl));
    if (inner.kind != TypeKind::Struct || inner.isForeign) {
      shape.fields.push_back({offset, 0, base.getType(), decl->getName().str()});
      continue;
    }
    shape.details[0] |= inner.details[0];
    for (TypeShape::Field field : inner.fields) {
      field.bitOffset += offset;
      const auto sharesName = [&](const auto &other) { return other.name == field.name; };
      const auto hidesName = [&](const FieldDecl *own) { return own->getName() == field.name; };
      if (llvm::any_of(shape.fields, sharesName) || llvm::any_of(record.fields(), hidesName))
        field.name = decl->getName().str() + "::" + field.name;
      shape.fields.push_back(std::move(field));
    }
  }
}

void TypeShapes::addFields(const RecordDecl &record, std::uint64_t bitOffset, TypeShape &shape) {
  for (const FieldDecl *field : record.fields()) {
    const std::uint64_t offset = bitOffset + context_.getFieldOffset(field);
    const Expr *width = field->getBitWidth();
    if (field->isAnonymousStructOrUnion())
      addFields(*field->getType()->getAsRecordDecl(), offset, shape);
    else if (!field->isBitField() || field->getDeclName())
      shape.fields.push_back({offset,
                              width ? width->EvaluateKnownConstInt(context_).getZExtValue() : 0,
                              field->getType(), nameOf(*field)});
  }
}

} // namespace weft
