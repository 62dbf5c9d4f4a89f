// The functions of <weft/code.h>. The work needs LLVM and the C++ library, so it is done in a
// library that only programs which call these ever load.
#include "common/abi/CodeLibrary.h"
#include "runtime/platform/CLibrary.h"
#include "runtime/support/SizedStruct.h"

#include <atomic>
#include <cerrno>
#include <dlfcn.h>

namespace weft {
namespace {

// Threads that race here all get the same table.
constinit std::atomic<const CodeLibrary *> loadedLibrary = nullptr;

const CodeLibrary *loadLibrary(weft_error *error) {
  if (const CodeLibrary *library = loadedLibrary.load(std::memory_order_acquire))
    return library;
  const char *reason = nullptr;
  void *const handle = platform::loadLibrary(CodeLibraryFile, reason);
  const auto *library =
      static_cast<CodeLibrary *>(handle ? dlsym(handle, CodeLibrarySymbol) : nullptr);
  if (library)
    loadedLibrary.store(library, std::memory_order_release);
  else
    weft_fail(error, "cannot load the code map (%s); put %s beside libweft.so or on the run path",
              reason ? reason : dlerror(), CodeLibraryFile);
  return library;
}

// Gives zero or null if the library cannot be loaded.
template <class Result, class... Parameters, class... Arguments>
Result forward(Result (*CodeLibrary::*function)(Parameters...), weft_error *error,
               Arguments... arguments) {
  const struct KeepErrno {
    int value = errno;
    ~KeepErrno() { errno = value; }
  } keepErrno;
  const CodeLibrary *library = loadLibrary(error);
  return library ? (library->*function)(arguments...) : Result();
}

} // namespace
} // namespace weft

using weft::CodeLibrary;
using weft::forward;

weft_code_subscription *weft_code_subscribe_sized(const weft_code_listener *given, size_t size,
                                                  weft_error *error) {
  weft_code_listener listener;
  if (!weft::readSized(listener, given, size, "the listener", error))
    return nullptr;
  return forward(&CodeLibrary::subscribe, error, &listener, error);
}

void weft_code_unsubscribe(weft_code_subscription *subscription) {
  if (subscription)
    forward(&CodeLibrary::unsubscribe, nullptr, subscription);
}

size_t weft_code_lookup(uintptr_t address, weft_code_frame *frames, size_t capacity,
                        weft_error *error) {
  return forward(&CodeLibrary::lookup, error, address, frames, capacity, error);
}

const weft_code_binary *weft_code_binary_at(uintptr_t address) {
  return forward(&CodeLibrary::binaryAt, nullptr, address);
}

const weft_code_binary *weft_code_open(const char *path, const void *bytes, size_t size,
                                       bool isProgram, weft_error *error) {
  return forward(&CodeLibrary::open, error, path, bytes, size, isProgram, error);
}

void weft_code_close(const weft_code_binary *binary) {
  if (binary)
    forward(&CodeLibrary::close, nullptr, binary);
}

size_t weft_code_lookup_in(const weft_code_binary *binary, uintptr_t address,
                           weft_code_frame *frames, size_t capacity, weft_error *error) {
  return forward(&CodeLibrary::lookUpIn, error, binary, address, frames, capacity, error);
}

weft_code_filter *weft_code_filter_new(const char *pointcut, weft_error *error) {
  return forward(&CodeLibrary::newFilter, error, pointcut, error);
}

bool weft_code_filter_matches(const weft_code_filter *filter, const weft_code_function *function) {
  return forward(&CodeLibrary::matches, nullptr, filter, function);
}

void weft_code_filter_free(weft_code_filter *filter) {
  if (filter)
    forward(&CodeLibrary::freeFilter, nullptr, filter);
}
