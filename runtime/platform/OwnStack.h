// Tells the stack that a thread started on from those of its fibers.
#pragma once

#include <cstdint>

namespace weft::platform {

// The top of a thread's stack is known, and a guard page ends it. The pages in between are tested
// once each, and only as far down as is asked. pthread_getattr_np would call the program's malloc.
class OwnStack {
public:
  // Only the thread itself may ask. Memory that no guard page separates from the stack counts too.
  bool holds(const void *pointer);
  // The lowest address that is known to be on the stack, after a call of holds().
  const void *lowest() const { return reinterpret_cast<const void *>(lowest_); }

private:
  std::uintptr_t top_ = 0;
  std::uintptr_t lowest_ = 0;
  bool foundEnd_ = false;
};

} // namespace weft::platform
