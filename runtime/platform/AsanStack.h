// Tells AddressSanitizer which stack a thread is on. It clears the red zones of frames that a throw
// or a long jump leaves, walks frames and looks for pointers, all only within the stack that it knows.
//
// Only usesAsan() may be called in a program without it.
#pragma once

#include <span>

namespace weft::platform {

bool usesAsan();

// For the main stack, once it has been extended.
void lowerAsanStackBottom(const void *bottom);

// Before a stack is unmapped, or used again after frames were abandoned on it.
void clearRedZones(std::span<char> stack);

// ASan's view of a thread that runs some calls on a spare stack. Signals must be blocked meanwhile.
class AsanDetour {
public:
  // The top of the spare stack is not for frames.
  static constexpr std::size_t ReservedBytes = 64;

  bool isOpen() const { return !spare_.empty(); }

  // `place` is where the thread leaves its own stack.
  void open(std::span<char> spare, const void *place);
  // Before a long jump back. Until close(), ASan takes the stack from the stack pointer.
  void prepareJump();
  void close();

private:
  void clearOwnRedZones() const;
  char *sentinel() const { return std::to_address(spare_.end()) - ReservedBytes; }

  std::span<char> spare_;
  std::span<const char> own_, framesLeft_;
  void *fakeStack_ = nullptr;
  bool isJumping_ = false;
};

} // namespace weft::platform
