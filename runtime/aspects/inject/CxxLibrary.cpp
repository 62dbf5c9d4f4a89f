#include "runtime/aspects/inject/CxxLibrary.h"

#include "runtime/platform/Exports.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {

struct StandardException::Kind {
  std::string_view name;
  const char *baseConstructor; // null for a class that is only a vtable pointer
  // The vtable's symbol, and libc++'s if that differs.
  const char *vtable, *otherVtable;
  bool hasCode = false;
};

namespace {

constexpr char Logic[] = "_ZNSt11logic_errorC2EPKc", Runtime[] = "_ZNSt13runtime_errorC2EPKc";

constexpr StandardException::Kind Kinds[] = {
    {"bad_alloc", nullptr, "_ZTVSt9bad_alloc"},
    {"bad_array_new_length", nullptr, "_ZTVSt20bad_array_new_length"},
    {"bad_cast", nullptr, "_ZTVSt8bad_cast"},
    {"bad_function_call", nullptr, "_ZTVSt17bad_function_call", "_ZTVNSt3__117bad_function_callE"},
    {"bad_weak_ptr", nullptr, "_ZTVSt12bad_weak_ptr", "_ZTVNSt3__112bad_weak_ptrE"},
    {"exception", nullptr, "_ZTVSt9exception"},
    {"logic_error", Logic, "_ZTVSt11logic_error"},
    {"domain_error", Logic, "_ZTVSt12domain_error"},
    {"invalid_argument", Logic, "_ZTVSt16invalid_argument"},
    {"length_error", Logic, "_ZTVSt12length_error"},
    {"out_of_range", Logic, "_ZTVSt12out_of_range"},
    {"runtime_error", Runtime, "_ZTVSt13runtime_error"},
    {"overflow_error", Runtime, "_ZTVSt14overflow_error"},
    {"range_error", Runtime, "_ZTVSt11range_error"},
    {"underflow_error", Runtime, "_ZTVSt15underflow_error"},
    {"system_error", Runtime, "_ZTVSt12system_error", "_ZTVNSt3__112system_errorE", true},
    {"ios_base::failure", Runtime, "_ZTVNSt8ios_base7failureB5cxx11E",
     "_ZTVNSt3__18ios_base7failureE", true}};

// Both libraries lay out the largest of them so.
struct ExceptionObject {
  const void *const *vtable;
  const char *message;
  int errorNumber;
  const void *category;
};

template <class Pointer> Pointer findEither(const char *symbol, const char *other = nullptr) {
  const std::uintptr_t first = platform::findExport(symbol);
  return reinterpret_cast<Pointer>(first == 0 && other ? platform::findExport(other) : first);
}

template <class Pointer>
Pointer findOnce(std::atomic<Pointer> &known, const char *symbol, const char *other = nullptr) {
  if (!known)
    known = findEither<Pointer>(symbol, other);
  return known;
}

} // namespace

const void *genericErrorCategory() {
  static constinit std::atomic<const void *(*)()> known;
  const auto get =
      findOnce(known, "_ZNSt3_V216generic_categoryEv", "_ZNSt3__116generic_categoryEv");
  return get ? get() : nullptr;
}

OperatorNew *findOperatorNew() {
  static constinit std::atomic<OperatorNew *> known;
  return findOnce(known, sizeof(long) == 8 ? "_Znwm" : "_Znwj");
}

bool StandardException::choose(const char *name, weft_error *error) {
  std::string_view plain = name;
  plain.remove_prefix(plain.starts_with("std::") ? 5 : 0);
  kind_ = std::ranges::find(Kinds, plain, &Kind::name);
  if (kind_ != std::end(Kinds))
    return true;
  Message message;
  message.add("throw=%s: a class of the program's needs a mock; inject can throw std::", name);
  for (const Kind &kind : Kinds)
    message.addText(&kind == Kinds ? "" : ", ").addText(kind.name);
  return failWith(error, message);
}

bool StandardException::prepare(weft_error *error) {
  if (vtable_)
    return true;
  allocate_ = findEither<decltype(allocate_)>("__cxa_allocate_exception");
  throw_ = findEither<decltype(throw_)>("__cxa_throw");
  if (kind_->baseConstructor)
    constructBase_ = findEither<decltype(constructBase_)>(kind_->baseConstructor);
  const auto *const vtable = findEither<const void *const *>(kind_->vtable, kind_->otherVtable);
  if (!allocate_ || !throw_ || !vtable || (kind_->baseConstructor && !constructBase_) ||
      (kind_->hasCode && !genericErrorCategory()))
    return weft_fail(error,
                     "throw= needs a shared C++ library that has std::%s; link one, or "
                     "write a mock",
                     kind_->name.data());
  // An object points past the offset to its top and the type's description.
  vtable_ = vtable + 2;
  return true;
}

void StandardException::throwOne(int errorNumber) const {
  ExceptionObject *object;
  {
    // These allocate, and must not be failed in turn.
    const RuntimeScope unhooked;
    object = static_cast<ExceptionObject *>(allocate_(sizeof(ExceptionObject)));
    if (constructBase_)
      constructBase_(object, "injected by Weft");
    object->vtable = vtable_;
    object->errorNumber = errorNumber;
    object->category = kind_->hasCode ? genericErrorCategory() : nullptr;
  }
  // The destructor is the first virtual function.
  throw_(object, vtable_[-1], vtable_[0]);
  __builtin_unreachable();
}

} // namespace weft
