// Reads thrown objects and their types as the Itanium C++ ABI lays them out. It needs no symbol of
// the C++ library, so it serves libstdc++ and libc++ alike, however they were linked or loaded.
#pragma once

#include <string_view>
#include <unwind.h>

namespace weft::abi {

struct TypeInfo {
  const TypeInfo *const *vtable;
  const char *rawName;

  // GCC puts a star before the name of a type that is local to its file.
  const char *name() const { return rawName + (*rawName == '*' ? 1 : 0); }
};

// Both are null for an exception from another language.
struct Thrown {
  const TypeInfo *type = nullptr;
  const void *object = nullptr;
};

// The C library ends a thread with an exception that has no class.
inline bool endsThread(const _Unwind_Exception &exception) {
  return exception.exception_class == 0;
}

Thrown thrownIn(const _Unwind_Exception &exception);
Thrown thrownAt(const void *object);
// Given the first word of __cxa_get_globals(), which may be null.
Thrown thrownCaughtLast(const void *caught);

// Visits the object and each of its bases at any depth, until `visit` returns true.
bool anyPart(Thrown thrown, bool (*visit)(Thrown part, void *data), void *data);
// Null if there is no part of that type.
const void *partOf(Thrown thrown, std::string_view mangledType);

// The text that a std::runtime_error or a std::logic_error was made with, or null. It runs no code.
const char *storedMessage(Thrown thrown);
// Null unless it is a std::exception.
const char *callWhat(Thrown thrown);

} // namespace weft::abi
