// The runtime's own heap. A hook may be inside the program's allocator, so it cannot use that one.
// Any thread may allocate at any time, even in a signal handler.
#pragma once

#include "common/support/Memory.h"
#include "runtime/support/Mutex.h"

#include <new>
#include <string_view>
#include <utility>

namespace weft {

// Null if memory ran out. An object is aligned to its size, up to a page.
template <class T, class... Arguments> T *create(Arguments &&...arguments) {
  void *const memory = resizeMemory(nullptr, 0, sizeof(T));
  return memory ? new (memory) T{std::forward<Arguments>(arguments)...} : nullptr;
}

template <class T> void destroy(T *object) {
  if (!object)
    return;
  object->~T();
  releaseMemory(object, sizeof(T));
}

// Starts an object afresh without a look at it, as a fork may have caught it in the middle of a
// change. What it owned is lost.
template <class T> void abandon(T &object) { new (&object) T; }

// A copy, with a zero byte, that is never freed. Null if memory ran out.
const char *keepText(std::string_view text);

// A global that is never destroyed, because other threads run on during exit.
template <class T> union Immortal {
  constexpr Immortal() : value() {}
  ~Immortal() {}

  T *operator->() { return &value; }
  T &operator*() { return value; }

  T value;
};

// For the writer's process, which unmaps all that was allocated before.
void restartAllocator();

} // namespace weft
