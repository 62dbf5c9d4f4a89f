// Sends the calls that loaded binaries make to a library function somewhere else.
#pragma once

#include <cstdint>
#include <span>

struct dl_phdr_info;

namespace weft::platform {

struct Redirection {
  const char *symbol;
  std::uintptr_t original;
  std::uintptr_t replacement;
  // Also where the binary defines the function itself, as the C library does malloc.
  bool includesOwn = false;
};

// The loader fills this in. Any other way to the function may lead through a slot that we rewrite.
template <auto Function> constinit volatile auto original = Function;

template <auto Function, class Replacement>
Redirection redirection(const char *symbol, Replacement *replacement) {
  return {symbol, reinterpret_cast<std::uintptr_t>(original<Function>),
          reinterpret_cast<std::uintptr_t>(replacement)};
}

// Rewrites the binary's table of imports, for good. An import that is bound to anything but the
// original stays as it is, as does one whose original is missing. Only one thread may call this at a time.
void redirectImports(const dl_phdr_info &binary, std::span<const Redirection> redirections);

} // namespace weft::platform
