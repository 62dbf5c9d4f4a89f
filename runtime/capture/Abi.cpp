#include "runtime/capture/Abi.h"

#include <cstdint>
#include <cstring>
#include <span>

namespace weft::abi {
namespace {

// Classes without their last byte, which is 1 for a dependent exception: the kind that
// std::rethrow_exception makes to refer to the primary one.
constexpr std::uint64_t GnuClass = 0x474e5543432b2b00;  // GNUCC++
constexpr std::uint64_t LlvmClass = 0x434c4e47432b2b00; // CLNGC++

// How far before the _Unwind_Exception things lie in a __cxa_exception, with 64-bit pointers.
constexpr std::ptrdiff_t TypeDistance = 80;
constexpr std::ptrdiff_t GnuPrimaryDistance = 80, LlvmPrimaryDistance = 88;
constexpr std::ptrdiff_t GnuStartDistance = 80, LlvmStartDistance = 96;
constexpr bool LayoutIsKnown = sizeof(void *) == 8;

struct SingleBaseInfo : TypeInfo {
  const TypeInfo *base;
};

struct Base {
  const TypeInfo *type;
  long offsetAndFlags;

  bool isVirtual() const { return (offsetAndFlags & 1) != 0; }
  // For a virtual base, the place in the vtable that holds its offset.
  long offset() const { return offsetAndFlags >> 8; }
};

struct ManyBasesInfo : TypeInfo {
  unsigned flags, count;

  std::span<const Base> bases() const { return {reinterpret_cast<const Base *>(this + 1), count}; }
};

template <class T> T readAt(const void *address, std::ptrdiff_t offset = 0) {
  return *reinterpret_cast<const T *>(static_cast<const char *>(address) + offset);
}

bool isOfClass(std::uint64_t exceptionClass, std::uint64_t library) {
  return (exceptionClass & ~std::uint64_t{1}) == library;
}

// The name of the type_info's own class, which says what follows in it.
std::string_view kindOf(const TypeInfo &type) {
  const TypeInfo *const kind = type.vtable[-1];
  return kind ? kind->name() : "";
}

} // namespace

Thrown thrownAt(const void *object) {
  constexpr std::ptrdiff_t Distance = sizeof(_Unwind_Exception) + TypeDistance;
  return LayoutIsKnown && object ? Thrown{readAt<const TypeInfo *>(object, -Distance), object}
                                 : Thrown{};
}

Thrown thrownIn(const _Unwind_Exception &exception) {
  const auto exceptionClass = readAt<std::uint64_t>(&exception);
  const bool isGnu = isOfClass(exceptionClass, GnuClass);
  if (!LayoutIsKnown || (!isGnu && !isOfClass(exceptionClass, LlvmClass)))
    return {};
  if ((exceptionClass & 1) == 0)
    return thrownAt(&exception + 1);
  return thrownAt(
      readAt<const void *>(&exception, isGnu ? -GnuPrimaryDistance : -LlvmPrimaryDistance));
}

Thrown thrownCaughtLast(const void *caught) {
  if (!LayoutIsKnown || !caught)
    return {};
  const auto headerAt = [&](std::ptrdiff_t distance) -> const _Unwind_Exception & {
    return *reinterpret_cast<const _Unwind_Exception *>(static_cast<const char *>(caught) +
                                                        distance);
  };
  // A foreign exception has nothing before its header, so the later place is read first. In
  // libstdc++'s own exceptions that holds the header's private_1, which is zero.
  if (readAt<std::uint64_t>(caught, LlvmStartDistance) == 0)
    return thrownIn(headerAt(GnuStartDistance));
  return thrownIn(headerAt(LlvmStartDistance));
}

bool anyPart(Thrown thrown, bool (*visit)(Thrown part, void *data), void *data) {
  if (!thrown.type)
    return false;
  if (visit(thrown, data))
    return true;
  const std::string_view kind = kindOf(*thrown.type);
  // libstdc++ derives the second from the first, for the exceptions of streams.
  if (kind == "N10__cxxabiv120__si_class_type_infoE" || kind == "St19__iosfail_type_info")
    return anyPart({static_cast<const SingleBaseInfo *>(thrown.type)->base, thrown.object}, visit,
                   data);
  if (kind == "N10__cxxabiv121__vmi_class_type_infoE")
    for (const Base &base : static_cast<const ManyBasesInfo *>(thrown.type)->bases()) {
      const std::ptrdiff_t offset =
          base.isVirtual()
              ? readAt<std::ptrdiff_t>(readAt<const void *>(thrown.object), base.offset())
              : base.offset();
      if (anyPart({base.type, static_cast<const char *>(thrown.object) + offset}, visit, data))
        return true;
    }
  return false;
}

const void *partOf(Thrown thrown, std::string_view mangledType) {
  struct Search {
    std::string_view name;
    const void *object;
  } search{mangledType, nullptr};
  const auto isSought = [](Thrown part, void *data) {
    auto &search = *static_cast<Search *>(data);
    search.object = part.object;
    return part.type->name() == search.name;
  };
  return anyPart(thrown, isSought, &search) ? search.object : nullptr;
}

const char *storedMessage(Thrown thrown) {
  // In both libraries, a pointer to the characters follows the vtable pointer.
  for (const char *type : {"St13runtime_error", "St11logic_error"})
    if (const void *const error = partOf(thrown, type))
      return readAt<const char *>(error, sizeof(void *));
  return nullptr;
}

const char *callWhat(Thrown thrown) {
  const void *const exception = partOf(thrown, "St9exception");
  // It follows the two destructors.
  using Method = const char *(*)(const void *);
  return exception ? readAt<const Method *>(exception)[2](exception) : nullptr;
}

} // namespace weft::abi
