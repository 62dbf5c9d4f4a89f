// Decides which functions to drop, and when to try them again, so that recording stays within
// `overhead=`. It only does the sums; record/Dropping.h feeds it and carries out what it says.
//
// The program earns credit as it runs, and recorded calls spend it. When it runs out, the busiest
// short functions are dropped until the rest would fit. While there is credit to spare, dropped
// functions are put on trial: recorded again, with only a little credit at stake.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

namespace weft {

class Budget {
public:
  struct Function {
    enum State : std::uint8_t { Kept, Pinned, Dropped, OnTrial };

    std::uint32_t id;
    State state;
    std::uint8_t failures; // drops in a row that came soon after it was restored
    bool isRecent;
    // Of its recent calls. Lengths are in any one unit.
    float calls, costNs, length;
    std::uint64_t allCalls;
    std::uint64_t changedNs; // when it was last dropped or restored
  };

  // Indexes, for functions().
  struct Verdict {
    Array<std::uint32_t> drop, restore;
    // The costliest pinned function, once those alone have been over the budget for a while.
    const Function *culprit = nullptr;
    // With a drop: the dropped function that is called least, if passing over its calls is cheap.
    const Function *lookout = nullptr;
  };

  // `share` is 0.03 for 3%. `passNs` is what a lookout's call costs; see Lookout.h.
  Budget(double share, float passNs, std::uint64_t nowNs);

  std::span<Function> functions() const { return functions_.span(); }
  // False if memory ran out.
  bool add(std::uint32_t id, Function::State state);

  void charge(std::uint32_t index, std::uint32_t calls, float costNs, float length) {
    Function &function = functions_[index];
    if (!function.isRecent)
      function.isRecent = recent_.push(index);
    function.calls += static_cast<float>(calls);
    function.allCalls += calls;
    function.costNs += costNs;
    function.length += length;
    unsettledNs_ += costNs;
  }
  void chargeUnrecorded(std::uint32_t index, std::uint32_t calls, float nsEach) {
    charge(index, 0, static_cast<float>(calls) * nsEach, 0);
    functions_[index].calls += static_cast<float>(calls);
  }
  // For the time that dropping and restoring take. It puts the next trial off.
  void chargeUpkeep(double costNs) { debtNs_ += costNs; }

  // `ranNs` is the CPU time in which the calls that were charged since last time were made.
  const Verdict &settle(double ranNs, std::uint64_t nowNs);

  // What may be spent before there is anything to decide.
  double creditNs() const { return creditNs_; }
  bool hasDropped() const { return nextTrialNs_ != Never; }

private:
  static constexpr std::uint64_t Never = ~std::uint64_t{0};

  void dropBusiest(std::uint64_t nowNs);
  void blamePinned();
  void chooseLookout(double allowedNs);
  void beginTrial(std::uint64_t nowNs);
  void endTrial();
  void fadeRecent(float factor);

  double share_, fullNs_;
  float passNs_;
  double creditNs_;
  double debtNs_ = 0; // spent beyond the budget, and to be saved before the next trial
  double unsettledNs_ = 0;
  double recentCostNs_ = 0, recentRanNs_ = 0;
  double pinnedExcessNs_ = 0;
  std::uint64_t changedNs_, nextTrialNs_ = Never;
  std::size_t trialSize_;

  Array<Function> functions_;
  Array<std::uint32_t> recent_, onTrial_;
  Verdict verdict_;
};

} // namespace weft
