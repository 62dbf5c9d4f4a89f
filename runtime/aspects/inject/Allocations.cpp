#include "runtime/aspects/inject/Allocations.h"

#include "runtime/platform/Exports.h"
#include "runtime/platform/Imports.h"
#include "runtime/platform/Loader.h"

namespace weft {
namespace {

constexpr const char *Allocators[] = {"malloc",        "calloc",   "realloc",
                                      "aligned_alloc", "memalign", "posix_memalign"};
constexpr std::size_t Count = std::size(Allocators);

using Watcher = void();
constinit Watcher *watcher;
constinit platform::Redirection redirections[Count] = {};

// Each allocator takes at most three words, and returns one.
template <std::size_t Index>
std::uintptr_t allocate(std::uintptr_t first, std::uintptr_t second, std::uintptr_t third) {
  watcher();
  return reinterpret_cast<decltype(&allocate<Index>)>(redirections[Index].original)(first, second,
                                                                                    third);
}

template <std::size_t... Index> void findAllocators(std::index_sequence<Index...> /*indices*/) {
  ((redirections[Index] = {Allocators[Index], platform::findExport(Allocators[Index]),
                           reinterpret_cast<std::uintptr_t>(allocate<Index>),
                           /*includesOwn=*/true}),
   ...);
}

// A sanitizer's allocator is in the program itself, and is called without an import.
bool askSanitizer() {
  using Install = int(void (*)(const void *, std::size_t), void (*)(const void *));
  const std::uintptr_t install = platform::findExport("__sanitizer_install_malloc_and_free_hooks");
  // UndefinedBehaviorSanitizer has that function, but no allocator.
  return install != 0 && platform::findExport("__sanitizer_get_allocated_size") != 0 &&
         reinterpret_cast<Install *>(install)([](const void *, std::size_t) { watcher(); },
                                              [](const void *) {}) != 0;
}

} // namespace

bool watchAllocations(void (*allocated)()) {
  static constinit bool hasSanitizer = false;
  if (!std::exchange(watcher, allocated)) {
    hasSanitizer = askSanitizer();
    findAllocators(std::make_index_sequence<Count>());
  }
  if (!hasSanitizer)
    platform::forEachBinary([](const dl_phdr_info &binary) {
      platform::redirectImports(binary, redirections);
      return true;
    });
  return redirections[0].original != 0;
}

} // namespace weft
