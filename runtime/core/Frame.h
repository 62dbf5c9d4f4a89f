// The runtime's side of a site and of an armed call.
#pragma once

#include "common/abi/Site.h"
#include "common/format/RawEvent.h"

#include <atomic>
#include <weft/weft.h>

namespace weft {

struct Plan;
struct SiteValues;

// How an armed call is handled. All but Advice are for a site that is only being recorded.
enum class Route : std::uint8_t { Advice, RecordExact, RecordAdaptive, RecordValues, Nothing };

struct SiteState {
  // Null while dormant. Written under the registry's lock, with release; hooks acquire it.
  std::atomic<const Plan *> plan;
  std::uint32_t id;
  // See record/AdaptiveClock.h. Any thread may update it, and a lost update does no harm.
  std::atomic<std::uint8_t> brevity;
  bool describedInTrace;
  // A bit for each aspect that wants the values. It is set with release, after `values` is.
  std::atomic<std::uint8_t> valueUsers;
  std::atomic<const SiteValues *> values; // see capture/SiteValues.h

  static constexpr std::uint8_t TraceBit = 1;

  bool tracesValues() const { return (valueUsers.load(std::memory_order_acquire) & TraceBit) != 0; }
};
static_assert(sizeof(SiteState) <= SiteStateBytes);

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
  void *savedToken;
  // The call as a raw event without a kind: its stack position and its function.
  std::uint64_t identity;
  std::uint64_t startTicks;
  const Site *site;
  Route route;
  Timing timing;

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
