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

// Those that are not virtual.
SmallVector<Part, 4> basesOf(Part whole) {
  const CXXRecordDecl &record = *whole.type->getAsCXXRecordDecl();
  const ASTContext &context = record.getASTContext();
  SmallVector<Part, 4> bases;
  for (const CXXBaseSpecifier &base : record.bases())
    if (!base.isVirtual())
      bases.push_back(
          {whole.bitOffset + context.toBits(context.getASTRecordLayout(&record).getBaseClassOffset(
                                 base.getType()->getAsCXXRecordDecl())),
           base.getType()});
  return bases;
}

// The shallowest field with one of the names, among bases and members. An element's own fields lie
// deeper than those of the class that holds it.
Part findPart(Part whole, Spellings names, bool mustBePointer = false) {
  for (std::deque<Part> pending{whole}; !pending.empty(); pending.pop_front()) {
    const Part outer = pending.front();
    const CXXRecordDecl *record = outer ? outer.type->getAsCXXRecordDecl() : nullptr;
    if (!record)
      continue;
    const ASTRecordLayout &layout = record->getASTContext().getASTRecordLayout(record);
    for (const FieldDecl *field : record->fields()) {
      const Part part{outer.bitOffset + layout.getFieldOffset(field->getFieldIndex()),
                      field->getType()};
      if (llvm::is_contained(names, field->getName()) &&
          (!mustBePointer || isDataPointer(part.type)))
        return part;
      pending.push_back(part);
    }
    llvm::append_range(pending, basesOf(outer));
  }
  return {};
}

class Recogniser {
public:
  Recogniser(const ClassTemplateSpecializationDecl &record, QualType type, TypeShape &shape)
      : record_(record), context_(record.getASTContext()), whole_{0, type}, shape_(shape),
        word_(sizeOf(context_.VoidPtrTy)) {}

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
      return bits() || vector();
    if (name == "deque")
      return iteratorDeque() || countedDeque();
    if (name == "list")
      return list();
    if (name == "map" || name == "multimap" || name == "set" || name == "multiset")
      return tree();
    if (name.starts_with("unordered_"))
      return hashTable();
    if (name == "tuple" || name == "variant")
      return record_.getTemplateArgs()[0].getKind() == TemplateArgument::Pack &&
             (name == "tuple" ? tuple() : variant());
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

  // Zero if it is incomplete.
  std::uint64_t sizeOf(QualType type) const {
    return type->isIncompleteType() ? 0 : context_.getTypeSizeInChars(type).getQuantity();
  }

  // Null if the class is no container.
  QualType element() const {
    const auto *alias =
        record_.lookup(&context_.Idents.get("value_type")).find_first<TypedefNameDecl>();
    return alias ? alias->getUnderlyingType() : QualType();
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

  bool bits() {
    if (!record_.getTemplateArgs()[0].getAsType()->isBooleanType())
      return false;
    const Part finish = findPart(whole_, {"_M_finish"});
    const Part begin =
        findPart(finish ? findPart(whole_, {"_M_start"}) : whole_, {"_M_p", "__begin_"}, true);
    const Part end = finish ? findPart(finish, {"_M_p"}, true) : begin;
    const Part count = finish ? findPart(finish, {"_M_offset"}) : findPart(whole_, {"__size_"});
    return begin && end && count &&
           set(TypeKind::Bits, context_.BoolTy,
               {begin.offset(), end.offset(), count.offset(), sizeOf(count.type)});
  }

  // The sizes of blocks are part of each library's ABI.
  bool iteratorDeque() {
    const Part first = findPart(whole_, {"_M_start"}), last = findPart(whole_, {"_M_finish"});
    if (!findPart(first, {"_M_cur"}, true) || !last || element().isNull())
      return false;
    const std::uint64_t size = std::clamp<std::uint64_t>(sizeOf(element()), 1, 512);
    return set(TypeKind::IteratorDeque, element(), {first.offset(), last.offset(), 512 / size});
  }

  bool countedDeque() {
    const Part map = findPart(findPart(whole_, {"__map_"}), {"__begin_"}, true);
    const Part start = findPart(whole_, {"__start_"}), count = findPart(whole_, {"__size_"});
    if (!map || !start || !count || element().isNull())
      return false;
    const std::uint64_t size = std::clamp<std::uint64_t>(sizeOf(element()), 1, 256);
    return set(TypeKind::CountedDeque, element(),
               {map.offset(), count.offset(), 4096 / size, start.offset()});
  }

  // A translation unit need not instantiate the nodes' class, so their layout is taken from each
  // library's ABI: the value follows a header.
  bool nodes(TypeKind kind, Part first, Spellings countNames, std::uint64_t headerBytes,
             std::initializer_list<std::uint64_t> links) {
    const Part count = findPart(whole_, countNames);
    const QualType value = element();
    if (!first || !count || value.isNull())
      return false;
    const std::uint64_t alignment =
        sizeOf(value) == 0 ? 1 : context_.getTypeAlignInChars(value).getQuantity();
    set(kind, value, {first.offset(), count.offset(), llvm::alignTo(headerBytes, alignment)});
    shape_.details.append(links);
    return true;
  }

  bool list() {
    return nodes(TypeKind::Linked, pointer({"_M_next"}), {"_M_size"}, 2 * word_, {0}) ||
           nodes(TypeKind::Linked, pointer({"__next_"}), {"__size_", "__size_alloc_"}, 2 * word_,
                 {word_});
  }

  bool tree() {
    return nodes(TypeKind::Tree, pointer({"_M_left"}), {"_M_node_count"}, 4 * word_,
                 {2 * word_, word_}) ||
           nodes(TypeKind::Tree, pointer({"__begin_node_"}), {"__size_", "__pair3_"}, 3 * word_ + 1,
                 {0, 2 * word_});
  }

  bool hashTable() {
    return nodes(TypeKind::Linked, pointer({"_M_nxt"}), {"_M_element_count"}, word_, {0}) ||
           nodes(TypeKind::Linked, pointer({"__next_"}), {"__size_", "__p2_"}, 2 * word_, {0});
  }

  // Each element has a base class to itself, whose first argument is its index.
  void findTupleElements(Part whole, std::vector<TypeShape::Field> &fields) const {
    const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(whole.type->getAsRecordDecl());
    if (!record)
      return;
    if (record->getName() != "_Head_base" && record->getName() != "__tuple_leaf") {
      for (const Part base : basesOf(whole))
        findTupleElements(base, fields);
      return;
    }
    // An empty element may be a base of that class instead of its field.
    const std::uint64_t index = record->getTemplateArgs()[0].getAsIntegral().getZExtValue();
    if (index < fields.size())
      fields[index].bitOffset = whole.bitOffset;
  }

  // A field for each of the template's arguments.
  bool setFields(TypeKind kind, Part storage, std::initializer_list<std::uint64_t> details) {
    for (const TemplateArgument &type : record_.getTemplateArgs()[0].pack_elements())
      shape_.fields.push_back(
          {storage.bitOffset, 0, type.getAsType(), std::to_string(shape_.fields.size())});
    return set(kind, {}, details);
  }

  bool tuple() {
    setFields(TypeKind::Struct, whole_, {0, 1});
    const bool hasBase = record_.getNumBases() != 0;
    if (const Part elements = hasBase ? whole_ : findPart(whole_, {"__base_"}))
      findTupleElements(elements, shape_.fields);
    return true;
  }

  bool variant() {
    const Part storage = findPart(whole_, {"_M_u", "__data"});
    const Part index = findPart(whole_, {"_M_index", "__index"});
    return storage && index &&
           setFields(TypeKind::Variant, storage, {index.offset(), sizeOf(index.type)});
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
      return set(TypeKind::Wrapper, context_.VoidPtrTy, {held.offset()});
    return set(TypeKind::Owner, element, {held.offset()});
  }

  const ClassTemplateSpecializationDecl &record_;
  ASTContext &context_;
  const Part whole_;
  TypeShape &shape_;
  const std::uint64_t word_;
};

} // namespace

bool describeLibraryClass(QualType type, TypeShape &shape) {
  const auto *instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance && Recogniser(*instance, type, shape).recognise();
}

} // namespace weft
