// An aspect's `values=` and the limits that go with it: which functions show their values, and how
// much of them.
#pragma once

#include "runtime/capture/Capture.h"
#include "runtime/core/Binaries.h"
#include "runtime/core/Frame.h"

namespace weft {

class ValueOptions {
public:
  // Reads values=, what=, max-text=, max-items= and max-depth=.
  bool configure(const weft_aspect &aspect, weft_error *error);

  // The registry calls these for advice that has this object as its AdviceExtras::values. The
  // first fails if the program can give none of the values that were asked for.
  bool select(const Binary &binary, std::span<const Site *const> sites, Message &error);
  void reportProblem() const;
  const Pointcut &pointcut() const { return pointcut_; }

  bool wants(const Site &site) const {
    return (stateOf(site).valueUsers.load(std::memory_order_acquire) & userBit_) != 0;
  }

  // For exceptions: whether values= selects the event, and whether what() may be called then.
  bool selects(const Subject &subject) const { return pointcut_.matchesAndTracks(subject); }
  bool callsWhat() const { return callsWhat_; }
  const CaptureLimits &limits() const { return limits_; }

  // How much room capture() can use: at most format::MaxPayloadBytes.
  std::size_t payloadBytes() const { return payloadBytes_; }

  // For a site that it wants; valuesOf() has the plan that decodes the payload. It is
  // safe in a signal handler and keeps errno. `thread` is the calling thread's id, or zero if that is not at hand.
  std::size_t capture(Frame &frame, Moment moment, std::span<std::uint8_t> out,
                      std::uint32_t thread) const;

private:
  std::uint8_t userBit_ = 0;
  Pointcut pointcut_;
  CaptureLimits limits_;
  std::size_t payloadBytes_ = 0;
  bool callsWhat_ = false;
  bool anyPrepared_ = false;
  // The first function that was selected and cannot give values, until the user has been told.
  Message problem_;
  bool toldOfProblem_ = false;
};

} // namespace weft
