#include "runtime/core/StackRoom.h"

#include "runtime/platform/AsanStack.h"
#include "runtime/platform/Stacks.h"
#include "runtime/support/ThreadRecords.h"

#include <algorithm>
#include <utility>

namespace weft {

// It is kept for the next detour, until another thread finds that this one has ended.
struct SpareStack {
  std::span<char> pages;
  platform::AsanDetour asan;
  std::uintptr_t ownMark = 0; // while `asan` is open
};

namespace {

using Address = std::uintptr_t;
using Growth = StackWatch::Growth;

// The smallest frame has 16 bytes, and advice with a few values adds less than 31 times that.
constexpr Address MaxGrowthFactor = 31;
constexpr Address MaxGrowthBytes = Address{1} << (sizeof(Address) == 8 ? 30 : 26);
// Enough for a hook's slow path.
constexpr Address MinReserveBytes = 8 << 10;
// A call this far below the part of a stack that is known is taken to be on another stack.
constexpr Address MaxFrameBytes = 16 << 20;

constinit ThreadRecords<SpareStack> spares;

Address growthFor(Address size) {
  return std::min(size, MaxGrowthBytes / MaxGrowthFactor) * MaxGrowthFactor;
}

Address below(Address address, Address distance) { return address - std::min(address, distance); }

void stopWatching(StackWatch &stack) {
  stack.growth = Growth::Over;
  stack.mark = 0;
}

// Code that is not armed may need the last quarter.
void markLastQuarter(StackWatch &stack) {
  stack.mark = stack.bottom + std::max((stack.top - stack.bottom) / 4, MinReserveBytes);
  stack.floor = stack.growth == Growth::Over ? stack.bottom : below(stack.bottom, MaxFrameBytes);
}

// Asking libc for a thread's stack would call malloc. So look for its guard, a stretch at a time.
void probe(StackWatch &stack, Address place) {
  const Address wanted = below(place, (stack.top - place) / 2 + 2 * MinReserveBytes);
  stack.bottom = platform::readableDownTo(wanted, stack.bottom);
  if (stack.bottom > wanted)
    stack.growth = Growth::Over;
  markLastQuarter(stack);
}

// Keeps most of the stack's limit free below every armed call, as long as it may.
void extend(StackWatch &stack, Address place) {
  const Address size = platform::mainStackLimit();
  if (size > MaxGrowthBytes)
    return stopWatching(stack);
  const Address limit = below(stack.top, size);
  const Address lowest = below(limit, growthFor(size));
  const Address wanted = std::max(below(place, 2 * size), lowest);
  stack.bottom = std::min(stack.bottom, limit);
  const auto markForBottom = [&] { return stack.bottom + size - size / 8; };
  if (place < markForBottom() && place >= stack.bottom) {
    if (!platform::extendMainStack(wanted)) {
      stack.growth = Growth::Over;
      stack.mark = stack.bottom + std::max(size / 4, MinReserveBytes);
      stack.floor = stack.bottom;
      return;
    }
    stack.bottom = wanted;
    if (platform::usesAsan())
      platform::lowerAsanStackBottom(reinterpret_cast<void *>(wanted));
  }
  stack.mark = markForBottom();
  stack.floor = stack.bottom;
  if (stack.bottom <= lowest)
    stopWatching(stack);
}

void startWatching(StackWatch &stack) {
  stack.bottom = stack.top = platform::ownStackTop();
  stack.floor = below(stack.top, MaxFrameBytes);
  stack.mark = stack.top;
  stack.growth = platform::isMainThread() ? Growth::Extending : Growth::Probing;
  if (!platform::canProbeStacks())
    stopWatching(stack);
}

// Below the thread's own, since debuggers, longjmp and advice/ThreadMarks.h take lower for deeper.
bool mapSpare(StackWatch &stack) {
  const RuntimeScope scope;
  SpareStack *const spare = spares.claim();
  if (spare) {
    if (platform::usesAsan())
      platform::clearRedZones(spare->pages);
    platform::unmapStack(spare->pages);
    *spare = {};
    const Address size = stack.top - stack.bottom;
    for (Address room = growthFor(size); spare->pages.empty() && room > size / 2; room /= 2)
      spare->pages = platform::mapStackBelow(stack.bottom, room);
  }
  if (!spare || spare->pages.empty()) {
    stopWatching(stack);
    return false;
  }
  stack.spare = spare;
  return true;
}

// A long jump may come back unseen. With the mark at the top, the next armed call notices.
void openAsanDetour(StackWatch &stack, const void *place) {
  const RuntimeScope scope;
  stack.spare->asan.open(stack.spare->pages, place);
  stack.spare->ownMark = std::exchange(stack.mark, stack.top);
}

bool hasAsanDetour(const StackWatch &stack) { return stack.spare && stack.spare->asan.isOpen(); }

void closeAsanDetour(StackWatch &stack) {
  const RuntimeScope scope;
  if (!hasAsanDetour(stack))
    return;
  stack.spare->asan.close();
  stack.mark = stack.spare->ownMark;
}

// Whether the place is on the thread's own stack, and outside any call that took a detour.
bool isBackAt(const StackWatch &stack, const void *place) {
  const auto address = reinterpret_cast<Address>(place);
  return address > std::max(stack.detourFrom, stack.bottom) && address < stack.top;
}

} // namespace

void makeStackRoom(const void *place) {
  StackWatch &stack = thisThread.stack;
  if (hasAsanDetour(stack) && isBackAt(stack, place))
    closeAsanDetour(stack);
  if (stack.growth == Growth::Over)
    return;
  const RuntimeScope scope;
  if (stack.growth == Growth::Unknown)
    startWatching(stack);
  if (!stackRunsLow(place))
    return;
  if (stack.growth == Growth::Extending)
    extend(stack, reinterpret_cast<Address>(place));
  else if (stack.growth == Growth::Probing)
    probe(stack, reinterpret_cast<Address>(place));
}

void *beginDetour(const void *place) {
  StackWatch &stack = thisThread.stack;
  if (stack.growth != Growth::Over || !stackRunsLow(place) || stack.detourFrom != 0 ||
      (!stack.spare && !mapSpare(stack)))
    return nullptr;
  // A signal handler that comes before this store has ended its own detour when it returns.
  stack.detourFrom = reinterpret_cast<Address>(place);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (platform::usesAsan())
    openAsanDetour(stack, place);
  return std::to_address(stack.spare->pages.end()) - platform::AsanDetour::ReservedBytes;
}

void endDetour(const void *place) {
  StackWatch &stack = thisThread.stack;
  if (stack.detourFrom != reinterpret_cast<Address>(place))
    return;
  if (hasAsanDetour(stack))
    closeAsanDetour(stack);
  stack.detourFrom = 0;
}

void endDetourBelow(const void *landing) {
  StackWatch &stack = thisThread.stack;
  if (!isBackAt(stack, landing))
    return;
  if (hasAsanDetour(stack)) {
    const RuntimeScope scope;
    if (isBackAt(stack, &scope))
      closeAsanDetour(stack);
    else
      stack.spare->asan.prepareJump();
  }
  stack.detourFrom = 0;
}

} // namespace weft
