#include "runtime/record/Budget.h"

namespace weft {
namespace {

using Function = Budget::Function;

// Credit is saved for this much running, so a burst of calls that is short beside it drops nothing.
constexpr double SavingNs = 20e6;
constexpr double LeastFullNs = 400e3;
// After a change this part of full credit is at stake, which is enough calls to judge by.
constexpr double Stake = 0.25;
// In times full credit.
constexpr double MostDebt = 16, MostRecentCost = 4, TolerableExcess = 2;
// The part of the budget to aim for. The rest pays for trials and for changes of load.
constexpr double Aim = 0.7;
// However much pinned functions take, the others keep this part, so that rare calls still show.
constexpr double LeastForUnpinned = 0.1;
// While hooks take most of the time, the program's own is hardly known. So one verdict leaves this
// part of the cost, to be judged once the rest is gone.
constexpr double LeastKept = 1.0 / 16;
// A lookout must be called often, and may take this part of the budget.
constexpr double LeastLookoutCalls = 8, ForLookout = 0.5;

// The wait before a trial doubles with each failure, up to about a second.
constexpr std::uint64_t FirstWaitNs = 16'000'000;
constexpr std::uint8_t MostFailures = 6;
constexpr std::uint64_t LongestWaitNs = FirstWaitNs << MostFailures;
// A program that mostly waits earns little credit, but has time enough for a trial this often.
constexpr std::uint64_t QuietNs = 200'000'000;
constexpr std::size_t FirstTrialSize = 32;

std::uint64_t dueNs(const Function &function) {
  return function.changedNs + (FirstWaitNs << function.failures);
}

// Highest for a function that costs much and shows little.
float waste(const Function &function) {
  return function.costNs / (function.length / std::max(function.calls, 1.0F) + 1);
}

} // namespace

Budget::Budget(double share, float passNs, std::uint64_t nowNs)
    : share_(share), fullNs_(std::max(share * SavingNs, LeastFullNs)), passNs_(passNs),
      creditNs_(fullNs_), changedNs_(nowNs), trialSize_(FirstTrialSize) {}

bool Budget::add(std::uint32_t id, Function::State state) {
  Function function{.id = id, .state = state};
  // Its parent dropped it. Most children are over before a trial would be worth its cost.
  if (state == Function::Dropped) {
    function.failures = MostFailures;
    function.changedNs = changedNs_;
    nextTrialNs_ = std::min(nextTrialNs_, dueNs(function));
  }
  return functions_.push(function);
}

const Budget::Verdict &Budget::settle(double ranNs, std::uint64_t nowNs) {
  verdict_.drop.clear();
  verdict_.restore.clear();
  verdict_.culprit = verdict_.lookout = nullptr;

  // Costs are on the safe side, so they can seem to be more than all the time.
  const double costNs = std::exchange(unsettledNs_, 0), ownNs = std::max(ranNs - costNs, ranNs / 8);
  recentCostNs_ += costNs;
  recentRanNs_ += ownNs;
  creditNs_ += share_ * ownNs - costNs;
  if (creditNs_ < 0) {
    dropBusiest(nowNs);
    return verdict_;
  }

  const bool isFull = creditNs_ >= fullNs_;
  const bool isQuiet =
      nowNs - changedNs_ >= QuietNs && recentCostNs_ <= Aim * share_ * recentRanNs_;
  if (isFull) {
    debtNs_ = std::max(debtNs_ - (creditNs_ - fullNs_), 0.0);
    creditNs_ = fullNs_;
    pinnedExcessNs_ = 0;
  }
  if (isFull || isQuiet) {
    endTrial();
    fadeRecent(0);
    if ((debtNs_ == 0 || isQuiet) && nowNs >= nextTrialNs_)
      beginTrial(nowNs);
  } else if (recentCostNs_ > MostRecentCost * fullNs_) {
    fadeRecent(0.5);
  }
  return verdict_;
}

void Budget::dropBusiest(std::uint64_t nowNs) {
  // If a trial has used up the credit, the functions that fitted before it stay.
  const bool trialFailed = std::ranges::any_of(
      recent_, [&](std::uint32_t index) { return functions_[index].state == Function::OnTrial; });
  const Function::State suspect = trialFailed ? Function::OnTrial : Function::Kept;
  double pinnedNs = 0, unpinnedNs = 0;
  for (const std::uint32_t index : recent_) {
    const Function &function = functions_[index];
    // These calls were mostly made before the drop, but it may be a lookout that has grown busy.
    if (function.state == Function::Dropped)
      verdict_.drop.push(index);
    else
      (function.state == Function::Pinned ? pinnedNs : unpinnedNs) += function.costNs;
  }

  const double allowedNs = share_ * recentRanNs_;
  const double aimNs =
      std::max({Aim * allowedNs - pinnedNs, LeastForUnpinned * allowedNs, LeastKept * unpinnedNs});
  std::ranges::sort(recent_, {}, [&](std::uint32_t index) { return -waste(functions_[index]); });
  for (const std::uint32_t index : recent_) {
    Function &function = functions_[index];
    if (unpinnedNs <= aimNs || function.state != suspect)
      continue;
    unpinnedNs -= function.costNs;
    const bool failedSoon = function.changedNs != 0 && nowNs - function.changedNs < LongestWaitNs;
    function.failures =
        failedSoon ? std::min<std::uint8_t>(function.failures + 1, MostFailures) : 0;
    function.state = Function::Dropped;
    function.changedNs = changedNs_ = nowNs;
    nextTrialNs_ = std::min(nextTrialNs_, dueNs(function));
    verdict_.drop.push(index);
  }

  chooseLookout(allowedNs);
  pinnedExcessNs_ = std::max(pinnedExcessNs_ + pinnedNs - allowedNs, 0.0);
  if (pinnedExcessNs_ > TolerableExcess * fullNs_)
    blamePinned();
  trialSize_ = FirstTrialSize;
  debtNs_ = std::min(debtNs_ + Stake * fullNs_ - creditNs_, MostDebt * fullNs_);
  creditNs_ = Stake * fullNs_;
  fadeRecent(0);
}

void Budget::chooseLookout(double allowedNs) {
  for (const std::uint32_t index : verdict_.drop)
    if (const Function &function = functions_[index];
        function.calls >= LeastLookoutCalls && function.calls * passNs_ <= ForLookout * allowedNs &&
        (!verdict_.lookout || function.calls < verdict_.lookout->calls))
      verdict_.lookout = &function;
}

void Budget::blamePinned() {
  for (const std::uint32_t index : recent_)
    if (const Function &function = functions_[index];
        function.state == Function::Pinned &&
        (!verdict_.culprit || function.costNs > verdict_.culprit->costNs))
      verdict_.culprit = &function;
}

void Budget::beginTrial(std::uint64_t nowNs) {
  Array<std::uint32_t> &due = verdict_.restore;
  nextTrialNs_ = Never;
  for (std::uint32_t index = 0; index < functions_.size(); ++index)
    if (const Function &function = functions_[index];
        function.state == Function::Dropped && (dueNs(function) > nowNs || !due.push(index)))
      nextTrialNs_ = std::min(nextTrialNs_, dueNs(function));
  if (due.size() > trialSize_) {
    std::ranges::nth_element(due, &due[trialSize_], {},
                             [&](std::uint32_t index) { return dueNs(functions_[index]); });
    due.resize(trialSize_);
    nextTrialNs_ = nowNs;
  }
  if (due.empty())
    return;
  for (const std::uint32_t index : due) {
    functions_[index].state = Function::OnTrial;
    functions_[index].changedNs = nowNs;
  }
  onTrial_.append(due.span());
  trialSize_ = std::min(2 * trialSize_, functions_.size());
  changedNs_ = nowNs;
  creditNs_ = Stake * fullNs_;
}

void Budget::endTrial() {
  for (const std::uint32_t index : onTrial_)
    if (functions_[index].state == Function::OnTrial)
      functions_[index].state = Function::Kept;
  onTrial_.clear();
}

void Budget::fadeRecent(float factor) {
  recentCostNs_ *= factor;
  recentRanNs_ *= factor;
  for (const std::uint32_t index : recent_) {
    Function &function = functions_[index];
    function.calls *= factor;
    function.costNs *= factor;
    function.length *= factor;
    function.isRecent = factor != 0;
  }
  if (factor == 0)
    recent_.clear();
}

} // namespace weft
