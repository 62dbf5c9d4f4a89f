// The runtime's side of a site and of an armed call.
#pragma once

#include "common/abi/Site.h"
#include "common/format/RawEvent.h"
#include "runtime/support/Linkage.h"

#include <atomic>
#include <bit>
#include <weft/weft.h>

namespace weft {

struct Plan;
struct SiteValues;

// How a call is handled. The Record routes are for a site that is only being recorded.
enum class Route : std::uint8_t {
  Nothing,
  Advice = GateNeedsFrame,
  RecordExact,
  RecordAdaptive,
  // These two mostly go straight on to the body, and otherwise turn into Advice.
  Count,    // see core/CallCounts.h
  IfInside, // see advice/Under.h
  // Only frames have these two.
  RecordValues,
  Detour, // the body is being called on the thread's spare stack; see core/StackRoom.h
};

constexpr bool isRecording(Route route) { return route > Route::Advice && route < Route::Count; }

// A site's plan, as an index into the table of all plans, which takes half the room of a pointer.
class PlanIndex {
public:
  // Null while the site is dormant.
  operator const Plan *() const {
    const std::uint32_t index = index_.load(std::memory_order_acquire);
    return index != 0 ? table.load(std::memory_order_acquire)[index] : nullptr;
  }
  std::uint32_t get() const { return index_.load(std::memory_order_relaxed); }
  void set(std::uint32_t index) { index_.store(index, std::memory_order_release); }

  // It is replaced by a larger copy when full, and never freed.
  WEFT_HIDDEN static std::atomic<const Plan **> table;

private:
  std::atomic<std::uint32_t> index_;
};

// Some crash reports test memory by overwriting it, states included, and call woven code meanwhile.
// So hooks trust a state only if `gate` is sealed.
struct SiteState {
  static constexpr std::uint32_t Seal = 0x6b3d9100;
  static constexpr std::uint8_t TraceBit = 1;

  // Zero while dormant, and else Seal with a Route mixed in. It is written after `plan`,
  // under the registry's lock, with release; hooks acquire it.
  std::atomic<std::uint32_t> gate;
  std::uint32_t id;
  PlanIndex plan;
  // See record/AdaptiveClock.h. Any thread may update it, and a lost update does no harm.
  std::atomic<std::uint8_t> brevity;
  // The registry's lock guards these two. See record/Dropping.h for the second.
  bool describedInTrace : 1;
  bool isDropped : 1;
  // A bit for each aspect that wants the values. It is set with release, after `values` is.
  std::atomic<std::uint8_t> valueUsers;
  bool jumps; // a light function's NOP is patched
  // Only a site with a signature has room for this. See capture/SiteValues.h.
  std::atomic<const SiteValues *> values;

  bool tracesValues() const { return (valueUsers.load(std::memory_order_acquire) & TraceBit) != 0; }

  // Never RecordValues: that follows from `valueUsers`, which may change at any time.
  Route route() const {
    std::uint32_t route = firstByteLowest(gate.load(std::memory_order_acquire)) ^ Seal;
    if (route > 0xff && (route & 0xff) == GateNeedsFrame)
      route >>= 8;
    return route <= static_cast<std::uint32_t>(Route::IfInside) ? static_cast<Route>(route)
                                                                : Route::Nothing;
  }
  bool isAdvised() const {
    return firstByteLowest(gate.load(std::memory_order_acquire)) == (Seal | GateNeedsFrame);
  }
  // A site with values gets its route in the second byte, so that its gate leads straight to its twin.
  void setRoute(Route route) {
    std::uint32_t bytes = static_cast<std::uint32_t>(route);
    if (isRecording(route) && tracesValues())
      bytes = bytes << 8 | GateNeedsFrame;
    gate.store(route == Route::Nothing ? 0 : firstByteLowest(Seal ^ bytes),
               std::memory_order_release);
  }

private:
  static std::uint32_t firstByteLowest(std::uint32_t word) {
    return std::endian::native == std::endian::little ? word : __builtin_bswap32(word);
  }
};
static_assert(sizeof(SiteState) <= SiteStateBytes &&
              offsetof(SiteState, values) <= SmallStateBytes);

inline SiteState &stateOf(const Site &site) {
  return *reinterpret_cast<SiteState *>(site.state.get());
}

// Whether the clock was read at an entry, and if so, whether to learn from the call's length.
enum class Timing : std::uint8_t { Skipped, Read, Sampled };

// The kind of advice whose own code is running for a call.
enum class Phase : std::uint8_t { None, Before, Instead, After };

// The header of a twin's frame. Each route fills in only what it needs.
struct Frame {
  static constexpr std::size_t StateWords = 5;

  void *body;
  // The call as a raw event without a kind: its stack position and its function.
  std::uint64_t identity;
  std::uint64_t startTicks;
  const Site *site;
  Route route;
  Timing timing;
  Route routeAfterDetour;

  // The rest is for Route::Advice. Indices and bits count the advice in the plan.
  std::uint8_t first;   // where the innermost `proceed` began, or 0
  std::uint8_t current; // the advice that ran last
  Phase phase;
  std::uint8_t ending; // weft_ending
  bool skipping;
  // A result is in the frame, or the body is about to put one there.
  bool holdsResult;
  bool bodyHasRun;
  bool knowsDestructor;     // destroyResult is set
  std::uint16_t entered;    // `after` is due
  std::uint16_t proceeding; // `instead` waits in `proceed`
  std::uint16_t stateful;
  const Plan *plan;
  std::uint64_t epoch;
  void (*proceed)(Frame *);
  void (*destroyResult)(void *);
  std::uint64_t state[StateWords];

  char *values() { return reinterpret_cast<char *>(this) + FrameHeaderBytes; }
};
static_assert(sizeof(Frame) <= FrameHeaderBytes && offsetof(Frame, body) == 0);

inline std::uint64_t identityOf(std::uint32_t function, const void *stackAddress) {
  return format::RawEvent::describe(format::RawKind::Empty, function,
                                    reinterpret_cast<std::uintptr_t>(stackAddress));
}

// The C API's handles.
inline Frame &frameOf(weft_call *call) { return *reinterpret_cast<Frame *>(call); }
inline const Frame &frameOf(const weft_call *call) {
  return *reinterpret_cast<const Frame *>(call);
}
inline weft_call *callOf(Frame &frame) { return reinterpret_cast<weft_call *>(&frame); }

inline const Site &siteOf(const weft_function *function) {
  return *reinterpret_cast<const Site *>(function);
}

inline const weft_function *functionOf(const Site &site) {
  return reinterpret_cast<const weft_function *>(&site);
}

} // namespace weft
