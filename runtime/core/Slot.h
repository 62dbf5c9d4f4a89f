// A slot holds one attached advice, and a plan lists the slots that apply to a site.
//
// Neither is ever freed, so a hook reads them with no lock. A slot is reused once its advice is
// detached, which a call with an old plan tells from `since`.
#pragma once

#include "common/pointcut/Pointcut.h"
#include "runtime/core/Binaries.h"
#include "runtime/core/Frame.h"
#include "runtime/platform/Cpu.h"
#include "runtime/support/Linkage.h"

namespace weft {

class ValueOptions;
struct Slot;

constexpr std::size_t MaxSlots = 1024;
constexpr std::size_t MaxAdvicePerFunction = 16;
constexpr std::uint64_t Detached = ~std::uint64_t{0};

// Counts attachments. A call reads it before its plan, and runs no advice that is newer.
WEFT_HIDDEN extern std::atomic<std::uint64_t> adviceEpoch;

// Hears of the time that `under` takes, which no advice sees. Calls are named by Frame::identity.
struct UnderCosts {
  void (*armed)(const Slot &, std::uint64_t call, std::uint64_t ns);
  void (*disarming)(const Slot &, bool isDone);
  // One call now and then stands for many.
  void (*passedOver)(std::uint64_t call, std::uint32_t calls);
};

// What the runtime's own advice may ask for, beyond the public interface.
struct AdviceExtras {
  // Taken instead of the advice when it is alone on a site and has no `under`.
  Route shortcut = Route::Advice;
  // Its `under` names no function, so nothing can concern it until enterUnder() is called.
  bool sleeps = false;
  // Sees what `vet` accepted in one binary before it is armed, and the notes of unwoven copies.
  void (*selected)(const Binary &, std::span<const Site *const>) = nullptr;
  // The aspect's `values=`, which chooses among the functions that the advice is on.
  ValueOptions *values = nullptr;
  // The aspect's `slow-in=`, which does so too.
  const Pointcut *slowIn = nullptr;
  // It stays off the sites that are marked isDropped.
  bool drops = false;
  const UnderCosts *underCosts = nullptr;
};

struct alignas(platform::CacheLineBytes) Slot {
  // Hooks read these. The epoch of attachment is stored last, with release, or is Detached.
  std::atomic<std::uint64_t> since = Detached;
  // The same for `before` and `after` advice that is neither conditional nor reentrant.
  std::atomic<std::uint64_t> plainSince = Detached;
  std::uint32_t index = 0;
  // Whether it is limited to a thread, an object or `under`, or ThreadSanitizer is there.
  bool conditional = false;
  weft_advice_spec spec{}; // without its texts
  AdviceExtras extras;
  std::uint64_t thread = 0; // a ThreadMarks::serial
  Slot *under = nullptr;    // the slot on the functions that `under` names
  // The slots that watch for `not_under` and for WEFT_OUTERMOST; see advice/Nesting.h.
  Slot *notUnder = nullptr;
  Slot *outermost = nullptr;
  Array<weft_extent> objects; // from both of the spec's fields

  // The registry's lock guards the rest.
  enum class Use : std::uint8_t { Free, Taken, Draining } use = Use::Free;
  // Attached by WEFT, and so never reused.
  bool lasting = false;
  Pointcut pointcut;
  Array<const Site *> members;
  struct {
    Array<const Site *> notes; // of the unwoven copies that it selects
    std::size_t membersChecked = 0;
    bool hasJoinPoints = false;
    bool toldOfGaps = false;
  } coverage; // see advice/DuplicateSites.h

  // For a slot with `under`: whether its members are armed, and how many threads need them to be.
  alignas(platform::CacheLineBytes) std::atomic<bool> engaged = false;
  std::atomic<std::uint32_t> threadsInside = 0;
  std::atomic<std::uint64_t> patience = 0;
  // How many fibers are switched out in the middle of this advice.
  std::atomic<std::uint32_t> suspended = 0;

  std::array<Slot *, 3> watchers() const { return {under, notUnder, outermost}; }
  // The order of advice on a function. Mocks are innermost, and among them the newest comes first.
  bool runsOutside(const Slot &other) const {
    const bool isMock = spec.flags & WEFT_MOCK, otherIsMock = other.spec.flags & WEFT_MOCK;
    return isMock == otherIsMock ? (since < other.since) != isMock : otherIsMock;
  }
  bool isReentrant() const { return (spec.flags & WEFT_REENTRANT) != 0; }
};

struct Plan {
  Route route;
  std::uint8_t size;
  std::uint16_t firstSlotIndex;      // a copy, which shortens the usual call's chain of loads
  Slot *slots[MaxAdvicePerFunction]; // outermost first
  // Plans form a tree, in which a child has one more slot than its parent.
  Plan *firstChild;
  Plan *nextSibling;

  std::span<Slot *const> all() const { return {slots, size}; }
};

} // namespace weft
