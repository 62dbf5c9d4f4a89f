// Finds where libstdc++ and libc++ keep the contents of their common classes. Offsets come from the
// compiler's own layout, so they hold for any allocator, deleter and ABI setting.
#include "pass/clang/TypeShapes.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>

namespace weft {
namespace {

using namespace clang;

struct Part {
  std::uint64_t bitOffset = 0;
  QualType type;

  explicit operator bool() const { return !type.isNull(); }
  std::uint64_t offset() const { return bitOffset / 8; }
};

using Spellings = std::initializer_list<StringRef>;

// In libstdc++, a deleter that is a function pointer has the same name as the pointer it deletes.
bool isDataPointer(QualType type) {
  return type->isPointerType() && !type->isFunctionPointerType();
}

// The shallowest field with one of the names, among bases and members. An element's own fields lie
// deeper than those of the class that holds it.
Part findPart(Part whole, Spellings names, bool mustBePointer = false) {
  for (std::deque<Part> pending{whole}; !pending.empty(); pending.pop_front()) {
    const Part outer = pending.front();
    const CXXRecordDecl *record = outer ? outer.type->getAsCXXRecordDecl() : nullptr;
    if (!record)
      continue;
    const ASTContext &context = record->getASTContext();
    const ASTRecordLayout &layout = context.getASTRecordLayout(record);
    for (const FieldDecl *field : record->fields()) {
      const Part part{outer.bitOffset + layout.getFieldOffset(field->getFieldIndex()),
                      field->getType()};
      if (llvm::is_contained(names, field->getName()) &&
          (!mustBePointer || isDataPointer(part.type)))
        return part;
      pending.push_back(part);
    }
    for (const CXXBaseSpecifier &base : record->bases())
      if (!base.isVirtual())
        pending.push_back({outer.bitOffset + context.toBits(layout.getBaseClassOffset(
                                                 base.getType()->getAsCXXRecordDecl())),
                           base.getType()});
  }
  return {};
}

class Recogniser {
public:
  Recogniser(const ClassTemplateSpecializationDecl &record, QualType type, TypeShape &shape)
      : record_(record), whole_{0, type}, shape_(shape) {}

  bool recognise() {
    const StringRef name = record_.getName();
    if (name == "basic_string")
      return shortString() || counted({"_M_p"}, {"_M_string_length"}) || countlessString();
    if (name == "basic_string_view")
      return counted({"_M_str", "__data_", "__data"}, {"_M_len", "__size_", "__size"});
    if (name == "initializer_list")
      return counted({"_M_array", "__begin_"}, {"_M_len", "__size_"});
    if (name == "span")
      return fixedSpan() ||
             counted({"_M_ptr", "__data_", "__data"}, {"_M_extent_value", "__size_", "__size"});
    if (name == "vector")
      return vector();
    if (name == "optional")
      return optional();
    if (name == "unique_ptr")
      return owner({"_M_head_impl", "__ptr_", "__value_"});
    if (name == "shared_ptr")
      return owner({"_M_ptr", "__ptr_"});
    return false;
  }

private:
  Part pointer(Spellings names) const { return findPart(whole_, names, true); }

  bool set(TypeKind kind, QualType target, std::initializer_list<std::uint64_t> details) {
    shape_.kind = kind;
    shape_.target = target;
    shape_.details = details;
    return true;
  }

  bool counted(Spellings dataNames, Spellings countNames) {
    const Part data = pointer(dataNames), count = findPart(whole_, countNames);
    return data && count &&
           set(TypeKind::Counted, data.type->getPointeeType(), {data.offset(), count.offset()});
  }

  // libstdc++'s old ABI keeps the length outside the object.
  bool countlessString() {
    const Part data = pointer({"_M_p"});
    return data && set(TypeKind::Wrapper, data.type, {data.offset()});
  }

  bool shortString() {
    const Part longForm = findPart(whole_, {"__l"}), shortForm = findPart(whole_, {"__s"});
    const Part data = findPart(longForm, {"__data_"}, true);
    const Part count = findPart(longForm, {"__size_"});
    Part isLong = findPart(shortForm, {"__is_long_"});
    Part shortCount = findPart(shortForm, {"__size_"});
    const Part shortData = findPart(shortForm, {"__data_"});
    // Before libc++ 15, the flag is the outermost bit of the short count's byte.
    if (!isLong) {
      isLong = shortCount;
      if (shortCount.bitOffset < shortData.bitOffset)
        ++shortCount.bitOffset;
      else
        isLong.bitOffset += 7;
    }
    return data && count && isLong && shortCount && shortData &&
           set(TypeKind::ShortString, data.type->getPointeeType(),
               {data.offset(), count.offset(), isLong.bitOffset, shortCount.bitOffset,
                shortData.offset()});
  }

  bool fixedSpan() {
    const Part data = pointer({"_M_ptr", "__data_", "__data"});
    const llvm::APSInt extent = record_.getTemplateArgs()[1].getAsIntegral();
    return data && !extent.isAllOnes() &&
           set(TypeKind::FixedSpan, data.type->getPointeeType(),
               {data.offset(), extent.getZExtValue()});
  }

  bool vector() {
    const Part begin = pointer({"_M_start", "__begin_"}), end = pointer({"_M_finish", "__end_"});
    return begin && end &&
           set(TypeKind::Bounded, begin.type->getPointeeType(), {begin.offset(), end.offset()});
  }

  bool optional() {
    const Part value = findPart(whole_, {"_M_value", "__val_"});
    const Part flag = findPart(whole_, {"_M_engaged", "__engaged_"});
    return value && flag && set(TypeKind::Optional, value.type, {value.offset(), flag.offset()});
  }

  bool owner(Spellings names) {
    const QualType element = record_.getTemplateArgs()[0].getAsType();
    const Part held = pointer(names);
    if (!held)
      return false;
    if (element->isArrayType() || element->isIncompleteType())
      return set(TypeKind::Wrapper, record_.getASTContext().VoidPtrTy, {held.offset()});
    return set(TypeKind::Owner, element, {held.offset()});
  }

  const ClassTemplateSpecializationDecl &record_;
  const Part whole_;
  TypeShape &shape_;
};

} // namespace

bool describeLibraryClass(QualType type, TypeShape &shape) {
  const auto *instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance && Recogniser(*instance, type, shape).recognise();
}

} // namespace weft
