// Finds where libstdc++ and libc++ keep the contents of their common classes. Every offset and size
// comes from the compiler, so they hold for any allocator, deleter and ABI setting.
#include "pass/clang/LibraryParts.h"
#include "pass/clang/TypeShapes.h"

#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/StringSwitch.h>

namespace weft {
namespace {

using namespace clang;

// In debug mode, a container derives from the ordinary one of the same name.
Part withoutChecks(Part whole) {
  for (const Part base : basesOf(whole))
    if (base.type->getAsRecordDecl()->getName() == whole.type->getAsRecordDecl()->getName())
      return withoutChecks(base);
  return whole;
}

class Recogniser {
public:
  Recogniser(QualType type, TypeShape &shape)
      : whole_(withoutChecks({0, type})), record_(*whole_.type->getAsCXXRecordDecl()),
        context_(record_.getASTContext()), shape_(shape), word_(sizeOf(context_.VoidPtrTy)) {}

  // Nothing if the class is none of these, and false if its layout is not understood.
  std::optional<bool> recognise() {
    const StringRef name = record_.getName();
    if (name == "path")
      return wrapper(findPart(whole_, {"_M_pathname", "__pn_"}));
    if (name == "error_code" || name == "error_condition")
      return errorCode();
    if (name == "error_category")
      return set(TypeKind::Category, context_.VoidPtrTy, {});
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(&record_);
    if (!instance)
      return std::nullopt;
    arguments_ = instance->getTemplateArgs().asArray();
    // Other time points are their ticks, as any class of one value is.
    if (name == "time_point")
      return timePoint() ? std::optional(true) : std::nullopt;
    if (name == "basic_string")
      return shortString() || counted({"_M_p"}, {"_M_string_length"}) || sharedString();
    if (name == "basic_string_view")
      return counted({"_M_str", "__data_", "__data"}, {"_M_len", "__size_", "__size"});
    if (name == "initializer_list")
      return counted({"_M_array", "__begin_"}, {"_M_len", "__size_"});
    if (name == "span")
      return fixedSpan() ||
             counted({"_M_ptr", "__data_", "__data"}, {"_M_extent_value", "__size_", "__size"});
    if (name == "vector")
      return arguments_[0].getAsType()->isBooleanType() ? bits() : vector();
    if (name == "deque")
      return iteratorDeque() || countedDeque();
    if (name == "list" || name == "forward_list")
      return chain({"_M_size", "__size_", "__size_alloc_"}, name == "list");
    if (name == "map" || name == "multimap" || name == "set" || name == "multiset")
      return tree();
    if (name.starts_with("unordered_"))
      return chain({"_M_element_count", "__size_", "__p2_"}, false);
    if (name == "tuple" || name == "variant")
      return arguments_[0].getKind() == TemplateArgument::Pack &&
             (name == "tuple" ? tuple() : variant());
    if (name == "optional")
      return optional();
    if (name == "expected")
      return expected();
    if (name == "unique_ptr")
      return owner({"_M_head_impl", "__ptr_", "__value_"});
    if (name == "shared_ptr")
      return owner({"_M_ptr", "__ptr_"});
    return std::nullopt;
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

  // The runtime reads counts as words, and an allocator may choose another type for them.
  Part word(Part whole, Spellings names) const {
    Part found = findPart(whole, names);
    // Before libc++ 20, a count shares a pair with the allocator.
    if (found && found.type->isRecordType())
      found = findPart(found, {"__value_"});
    return found && found.type->isIntegerType() && sizeOf(found.type) == word_ ? found : Part();
  }

  // Null if the class is no container.
  QualType element() const {
    const auto *alias = findMember<TypedefNameDecl>(record_, "value_type");
    return alias ? alias->getUnderlyingType() : QualType();
  }

  bool wrapper(Part inner) { return inner && set(TypeKind::Wrapper, inner.type, {inner.offset()}); }

  bool counted(Spellings dataNames, Spellings countNames) {
    const Part data = pointer(dataNames), count = word(whole_, countNames);
    return data && count &&
           set(TypeKind::Counted, data.type->getPointeeType(), {data.offset(), count.offset()});
  }

  // libstdc++'s old ABI keeps the length in a header before the text.
  bool sharedString() {
    const auto *header = findMember<CXXRecordDecl>(record_, "_Rep");
    if (!header || !header->hasDefinition())
      return false;
    const QualType type = context_.getTypeDeclType(cast<TypeDecl>(header));
    const Part data = pointer({"_M_p"}), count = word({0, type}, {"_M_length"});
    return data && count &&
           set(TypeKind::Prefixed, data.type->getPointeeType(),
               {data.offset(), sizeOf(type) - count.offset()});
  }

  bool shortString() {
    const Part longForm = findPart(whole_, {"__l"}), shortForm = findPart(whole_, {"__s"});
    const Part data = findPart(longForm, {"__data_"}, true);
    const Part count = word(longForm, {"__size_"});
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
    const llvm::APSInt extent = arguments_[1].getAsIntegral();
    return data && !extent.isAllOnes() &&
           set(TypeKind::FixedSpan, data.type->getPointeeType(),
               {data.offset(), extent.getZExtValue()});
  }

  bool vector() {
    const Part begin = pointer({"_M_start", "__begin_"}), end = pointer({"_M_finish", "__end_"});
    if (!begin || !end)
      return counted({"__begin_"}, {"__size_"});
    return set(TypeKind::Bounded, begin.type->getPointeeType(), {begin.offset(), end.offset()});
  }

  bool bits() {
    const Part finish = findPart(whole_, {"_M_finish"});
    const Part begin =
        findPart(finish ? findPart(whole_, {"_M_start"}) : whole_, {"_M_p", "__begin_"}, true);
    const Part end = finish ? findPart(finish, {"_M_p"}, true) : begin;
    const Part count = finish ? findPart(finish, {"_M_offset"}) : findPart(whole_, {"__size_"});
    return begin && end && count &&
           set(TypeKind::Bits, context_.BoolTy,
               {begin.offset(), end.offset(), count.offset(), sizeOf(count.type)});
  }

  bool iteratorDeque() {
    const Part first = findPart(whole_, {"_M_start"}), last = findPart(whole_, {"_M_finish"});
    std::uint64_t expected = first.offset();
    for (const StringRef name : {"_M_cur", "_M_first", "_M_last", "_M_node"}) {
      const Part field = findPart(first, {name}, true);
      if (!field || field.offset() != std::exchange(expected, expected + word_))
        return false;
    }
    return last && !element().isNull() &&
           set(TypeKind::IteratorDeque, element(), {first.offset(), last.offset()});
  }

  bool countedDeque() {
    const Part map = findPart(findPart(whole_, {"__map_"}), {"__begin_"}, true);
    const Part start = word(whole_, {"__start_"}), count = word(whole_, {"__size_"});
    const VarDecl *blockSize = findMember<VarDecl>(record_, "__block_size");
    for (const Part base : basesOf(whole_))
      if (!blockSize)
        blockSize = findMember<VarDecl>(*base.type->getAsCXXRecordDecl(), "__block_size");
    const Expr *value = blockSize ? blockSize->getAnyInitializer() : nullptr;
    const auto elements = value ? value->getIntegerConstantExpr(context_) : std::nullopt;
    return map && start && count && elements && !element().isNull() &&
           set(TypeKind::CountedDeque, element(),
               {map.offset(), count.offset(), elements->getZExtValue(), start.offset()});
  }

  Part node() const {
    const QualType type = findNodeType(whole_);
    return type.isNull() || type->isIncompleteType() || element().isNull() ? Part() : Part{0, type};
  }

  static Part valueIn(Part node) {
    return findPart(node, {"_M_storage", "_M_data", "_M_value_field", "__value_"});
  }

  // A ring's last node leads back to a header in the container, which has a node's links.
  bool chain(Spellings countNames, bool isRing) {
    const Spellings links = {"_M_next", "_M_nxt", "__next_"};
    const Part first = pointer(links), count = word(whole_, countNames), each = node();
    const Part next = findPart(each, links, true), value = valueIn(each);
    if (!first || !next || !value)
      return false;
    if (count)
      return set(TypeKind::Linked, element(),
                 {first.offset(), count.offset(), value.offset(), next.offset()});
    return set(TypeKind::Uncounted, element(),
               {first.offset(), isRing, value.offset(), next.offset()});
  }

  bool tree() {
    const Part first = pointer({"_M_left", "__begin_node_"}), each = node();
    const Part count = word(whole_, {"_M_node_count", "__size_", "__pair3_"});
    const Part left = findPart(each, {"_M_left", "__left_"}, true);
    const Part right = findPart(each, {"_M_right", "__right_"}, true);
    const Part parent = findPart(each, {"_M_parent", "__parent_"}, true), value = valueIn(each);
    return first && count && left && right && parent && value &&
           right.offset() == left.offset() + word_ &&
           set(TypeKind::Tree, element(),
               {first.offset(), count.offset(), value.offset(), left.offset(), parent.offset()});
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
    for (const TemplateArgument &type : arguments_[0].pack_elements())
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

  bool expected() {
    const Part flag = findPart(whole_, {"_M_has_value", "__has_val_"});
    const Part error = findPart(whole_, {"_M_unex", "__unex_"});
    const QualType type = arguments_[0].getAsType();
    const Part value = type->isVoidType() ? Part{0, type} : findPart(whole_, {"_M_val", "__val_"});
    if (!flag || !error || !value)
      return false;
    shape_.fields = {{error.bitOffset, 0, error.type, "error"},
                     {value.bitOffset, 0, value.type, "value"}};
    return set(TypeKind::Variant, {}, {flag.offset(), sizeOf(flag.type), 1});
  }

  // Of whole ticks, each a decimal fraction of a second or a multiple of one.
  bool timePoint() {
    const Part ticks = findPart(findPart(whole_, {"__d", "__d_"}), {"__r", "__rep_"});
    const auto *duration = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        arguments_[1].getAsType()->getAsCXXRecordDecl());
    if (!ticks || !duration || !ticks.type->isIntegerType() || sizeOf(ticks.type) > 8)
      return false;
    const auto *period = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
        duration->getTemplateArgs()[1].getAsType()->getAsCXXRecordDecl());
    if (!period || period->getName() != "ratio")
      return false;
    std::uint64_t units = period->getTemplateArgs()[0].getAsIntegral().getZExtValue();
    const std::uint64_t divisor = period->getTemplateArgs()[1].getAsIntegral().getZExtValue();
    unsigned decimals = 0;
    for (; units % divisor != 0; ++decimals)
      if (decimals == MaxTimeDecimals || __builtin_mul_overflow(units, 10, &units))
        return false;
    return set(TypeKind::Time, ticks.type,
               {ticks.offset(), static_cast<std::uint64_t>(epoch()), units / divisor, decimals});
  }

  Epoch epoch() const {
    const CXXRecordDecl *clock = arguments_[0].getAsType()->getAsCXXRecordDecl();
    if (!clock || !StringRef(clock->getQualifiedNameAsString()).starts_with("std::"))
      return Epoch::Unknown;
    return llvm::StringSwitch<Epoch>(clock->getName())
        .Case("system_clock", Epoch::Utc)
        .Case("local_t", Epoch::Local)
        .Default(Epoch::Unknown);
  }

  bool errorCode() {
    const Part value = findPart(whole_, {"_M_value", "__val_"});
    const Part category = pointer({"_M_cat", "__cat_"});
    if (!value || !category)
      return false;
    shape_.fields = {{value.bitOffset, 0, value.type, "value"},
                     {category.bitOffset, 0,
                      context_.getLValueReferenceType(category.type->getPointeeType()),
                      "category"}};
    return set(TypeKind::Struct, {}, {0});
  }

  bool owner(Spellings names) {
    const QualType element = arguments_[0].getAsType();
    const Part held = pointer(names);
    if (!held)
      return false;
    if (element->isArrayType() || element->isIncompleteType())
      return set(TypeKind::Wrapper, context_.VoidPtrTy, {held.offset()});
    return set(TypeKind::Owner, element, {held.offset()});
  }

  const Part whole_;
  const CXXRecordDecl &record_;
  ArrayRef<TemplateArgument> arguments_;
  ASTContext &context_;
  TypeShape &shape_;
  const std::uint64_t word_;
};

} // namespace

bool describeLibraryClass(QualType type, TypeShape &shape) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->getIdentifier() && Recogniser(type, shape).recognise().has_value();
}

} // namespace weft
