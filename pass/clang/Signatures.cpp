#include "pass/clang/Signatures.h"

#include <clang/AST/DeclCXX.h>

namespace weft {
namespace {

using namespace clang;

// Types nested deeper than this, or past this much text, lose their members.
constexpr unsigned MaxNesting = 4;
constexpr std::size_t MaxNestedTextBytes = 1024;

// Numbers types as they are met, nearest to the parameters first, and writes their lines.
class TypeTable {
public:
  TypeTable(TypeShapes &shapes, bool showsForeign) : shapes_(shapes), showsForeign_(showsForeign) {}

  std::size_t number(const TypeShape &shape, unsigned nesting = 0) {
    const auto [entry, isNew] = numbers_.try_emplace(&shape, pending_.size());
    if (isNew)
      pending_.emplace_back(&shape, nesting);
    return entry->second;
  }

  void write(llvm::raw_ostream &out) {
    std::size_t nestedBytes = 0;
    for (std::size_t index = 0; index < pending_.size(); ++index) {
      const auto [shape, nesting] = pending_[index];
      const std::uint64_t start = out.tell();
      const bool hasRoom = nestedBytes + shape->memberText.size() < MaxNestedTextBytes;
      writeLine(*shape, nesting, nesting == 0 || (nesting < MaxNesting && hasRoom), out);
      nestedBytes += nesting > 0 ? out.tell() - start : 0;
    }
  }

private:
  void writeLine(const TypeShape &shape, unsigned nesting, bool withMembers,
                 llvm::raw_ostream &out) {
    const bool hasFields = shape.kind == TypeKind::Struct || shape.kind == TypeKind::Variant;
    const bool isHidden = hasFields && (!withMembers || (shape.isForeign && !showsForeign_));
    out << static_cast<char>(isHidden ? TypeKind::Opaque : shape.kind) << shape.size << ' '
        << shape.alignment;
    if (isHidden) {
      out << '\t' << shape.spelling << '\n';
      return;
    }

    if (!shape.target.isNull())
      out << ' ' << number(shapes_.ofPart(shape.target), nesting);
    for (const std::uint64_t detail : shape.details)
      out << ' ' << detail;
    out << '\t' << shape.spelling;
    if (withMembers)
      out << shape.memberText;
    for (const TypeShape::Field &field : shape.fields)
      out << '\t' << field.bitOffset << ' ' << field.bitWidth << ' '
          << number(shapes_.ofPart(field.type), nesting + 1) << ' ' << field.name;
    out << '\n';
  }

  TypeShapes &shapes_;
  const bool showsForeign_;
  llvm::SmallVector<std::pair<const TypeShape *, unsigned>, 16> pending_;
  llvm::SmallDenseMap<const TypeShape *, std::size_t, 16> numbers_;
};

Passing passingOf(QualType type, FramePlace place) {
  if (type->isReferenceType())
    return type->isLValueReferenceType() ? Passing::LvalueReference : Passing::RvalueReference;
  return place.isIndirect ? Passing::Indirect : Passing::InFrame;
}

// A declaration may leave out a name that another gives.
StringRef parameterName(const FunctionDecl &function, unsigned index) {
  for (const FunctionDecl *decl : function.redecls())
    if (index < decl->getNumParams() && decl->getParamDecl(index)->getIdentifier())
      return decl->getParamDecl(index)->getName();
  return {};
}

// What readers call a parameter that has no name.
std::string defaultName(unsigned index) { return "arg" + std::to_string(index); }

// A pack's elements are numbered however many there are, so that all instances agree.
SmallVector<std::string, 8> parameterNames(const FunctionDecl &function, unsigned count) {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  SmallVector<std::string, 8> names;
  StringRef previous;
  for (unsigned index = 0, inPack = 0; index < count; ++index) {
    const StringRef name = parameterName(function, index);
    inPack = name == std::exchange(previous, name) ? inPack + 1 : 0;
    const bool isPack =
        pattern && llvm::any_of(pattern->parameters(), [&](const ParmVarDecl *each) {
          return each->isParameterPack() && each->getName() == name;
        });
    names.push_back(name.empty() ? defaultName(index)
                                 : name.str() + (isPack ? std::to_string(inPack) : ""));
  }
  makeDistinct(llvm::to_vector(llvm::make_pointer_range(names)));
  return names;
}

// A fortified function adds a flag and sizes to the parameters of the plain one.
bool keepShownParameters(const FunctionDecl &called, const FunctionDecl &shown, PlacedCall &call) {
  const auto *all = called.getType()->castAs<FunctionProtoType>();
  std::size_t kept = 0;
  for (const auto [index, type] : llvm::enumerate(all->getParamTypes())) {
    if (kept == shown.getNumParams())
      break;
    if (shown.getASTContext().hasSameUnqualifiedType(type, shown.getParamDecl(kept)->getType()))
      call.parameters[kept++] = call.parameters[index];
  }
  call.parameters.resize(kept);
  return kept == shown.getNumParams();
}

} // namespace

Signatures::Signatures(CompilerInstance &compiler, Names &names)
    : placer_(compiler), shapes_(compiler, names) {}

bool Signatures::add(const FunctionDecl &called, const FunctionDecl &function, Target &target) {
  std::optional<PlacedCall> call = placer_.place(called, *target.function);
  if (!call || (&called != &function && !keepShownParameters(called, function, *call)))
    return false;

  // Whoever weaves a library's headers wants to see its classes.
  TypeTable types(shapes_, (target.info.flags & InSystemHeader) != 0 &&
                               (target.info.flags & CallJoinPoint) == 0);
  llvm::SmallString<512> text;
  llvm::raw_svector_ostream out(text);
  const auto writeSlot = [&](QualType type, FramePlace place) {
    const QualType object = type.getNonReferenceType();
    out << (type->isReferenceType() && object.isConstQualified() ? "c" : "")
        << static_cast<char>(passingOf(type, place)) << place.offset << ' '
        << types.number(shapes_.of(object));
  };

  writeSlot(function.getReturnType(), call->result);
  if (call->self)
    out << "\t=" << call->self->offset << ' '
        << types.number(shapes_.ofThis(cast<CXXMethodDecl>(function))) << " this";
  const auto names = parameterNames(function, call->parameters.size());
  for (unsigned index = 0; index < names.size(); ++index) {
    out << '\t';
    writeSlot(function.getType()->castAs<FunctionProtoType>()->getParamType(index),
              call->parameters[index]);
    if (names[index] != defaultName(index) || !parameterName(function, index).empty())
      out << ' ' << names[index];
  }
  out << '\n';
  types.write(out);

  target.info.signature = text.str();
  target.frame = std::move(call->frame);
  return true;
}

} // namespace weft
