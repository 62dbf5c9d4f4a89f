// What `inject` needs of the program's C++ library, libstdc++ or libc++. The runtime links neither, so
// it finds their functions and vtables among the exports of the loaded binaries.
#pragma once

#include <weft/weft.h>

#include <atomic>
#include <string_view>

namespace weft {

// These two are null if no shared C++ library is loaded. Ask while advice is being vetted first, since
// later the loaded binaries may not all be listed.
const void *genericErrorCategory();
using OperatorNew = void *(std::size_t size);
OperatorNew *findOperatorNew();

// One of the standard library's exception classes.
class StandardException {
public:
  struct Kind;

  // With or without `std::`. False, with the choices, if there is no such class.
  bool choose(const char *name, weft_error *error);
  // False, with the reason, if the process has no library to make one with.
  bool prepare(weft_error *error);
  // `errorNumber` is the code of a std::system_error.
  [[noreturn]] void throwOne(int errorNumber) const;

private:
  const Kind *kind_ = nullptr;
  const void *const *vtable_ = nullptr;
  void (*constructBase_)(void *object, const char *message) = nullptr;
  void *(*allocate_)(std::size_t size) = nullptr;
  void (*throw_)(void *object, const void *type, const void *destructor) = nullptr;
};

} // namespace weft
