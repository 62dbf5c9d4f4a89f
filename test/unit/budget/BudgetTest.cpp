// Runs the budget against made-up programs, in made-up time.
#include "runtime/record/Budget.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace weft {
namespace {

constexpr double Share = 0.03;
constexpr float CallNs = 50;
constexpr std::uint64_t Ms = 1'000'000;

// Any stretch may also spend the credit that was saved before it, which is that of 20 ms at most.
double mostOver(std::uint64_t ns) { return Share * (1 + 20.0 * Ms / static_cast<double>(ns)); }

class Simulation {
public:
  struct Load {
    double callsPerMs, lengthNs;
    bool isRecorded = true;
  };

  std::uint32_t add(double callsPerMs, double lengthNs,
                    Budget::Function::State state = Budget::Function::Kept) {
    loads.push_back({callsPerMs, lengthNs});
    budget_.add(static_cast<std::uint32_t>(loads.size()), state);
    return static_cast<std::uint32_t>(loads.size() - 1);
  }

  // Returns the overhead. The program waits for `idle` times as long as it runs.
  double run(std::uint64_t ns, std::uint64_t idle = 0) {
    constexpr std::uint64_t StepNs = 50'000;
    double allCostNs = 0;
    for (std::uint64_t ran = 0; ran < ns; ran += StepNs) {
      double costNs = 0;
      for (std::uint32_t index = 0; index < loads.size(); ++index) {
        const double mean = loads[index].callsPerMs * StepNs / Ms;
        const auto calls = static_cast<std::uint32_t>(mean + chance_(random_));
        if (calls == 0 || !loads[index].isRecorded)
          continue;
        budget_.charge(index, calls, static_cast<float>(calls) * CallNs,
                       static_cast<float>(calls * loads[index].lengthNs));
        costNs += calls * double{CallNs};
      }
      nowNs_ += StepNs * (1 + idle);
      // The costs are on the safe side.
      carryOut(budget_.settle(StepNs + costNs / 3, nowNs_));
      allCostNs += costNs;
    }
    return allCostNs / static_cast<double>(ns);
  }

  std::vector<Load> loads;
  std::uint32_t culprit = 0; // an id

private:
  void carryOut(const Budget::Verdict &verdict) {
    for (const std::uint32_t index : verdict.drop)
      loads[index].isRecorded = false;
    for (const std::uint32_t index : verdict.restore)
      loads[index].isRecorded = true;
    culprit = verdict.culprit ? verdict.culprit->id : culprit;
  }

  std::uint64_t nowNs_ = 1000 * Ms;
  Budget budget_{Share, 3, nowNs_};
  std::mt19937 random_{1}; // NOLINT(bugprone-random-generator-seed): a run must be repeatable
  std::uniform_real_distribution<> chance_;
};

TEST(Budget, DropsNothingThatFits) {
  Simulation program;
  const std::uint32_t busy = program.add(500, 100);
  EXPECT_NEAR(program.run(1000 * Ms), 0.025, 0.001);
  EXPECT_TRUE(program.loads[busy].isRecorded);
}

TEST(Budget, SettlesInMillisecondsAndKeepsTheLongAndTheRare) {
  Simulation program;
  const std::uint32_t handler = program.add(100, 10'000), rare = program.add(1, 10);
  for (int helper = 0; helper < 100; ++helper)
    program.add(100, 100);
  program.run(3 * Ms);
  EXPECT_LT(program.run(10 * Ms), mostOver(10 * Ms));
  const double overhead = program.run(500 * Ms);
  EXPECT_LT(overhead, mostOver(500 * Ms));
  EXPECT_GT(overhead, Share / 2);
  EXPECT_TRUE(program.loads[handler].isRecorded);
  EXPECT_TRUE(program.loads[rare].isRecorded);
}

TEST(Budget, KeepsAHandlerThatFitsBesideAFloodOfCalls) {
  Simulation program;
  const std::uint32_t handler = program.add(400, 2500);
  program.add(10'000, 5);
  for (int millisecond = 0; millisecond < 300; ++millisecond) {
    program.run(Ms);
    ASSERT_TRUE(program.loads[handler].isRecorded) << millisecond;
  }
}

TEST(Budget, FollowsAChangeOfLoad) {
  for (const std::uint64_t idle : {0, 200}) {
    Simulation program;
    const std::uint32_t first = program.add(50'000, 5), second = program.add(1, 5);
    program.run(3000 * Ms);
    std::swap(program.loads[first].callsPerMs, program.loads[second].callsPerMs);
    program.run(1500 * Ms / (1 + idle), idle);
    EXPECT_TRUE(program.loads[first].isRecorded);
    EXPECT_LT(program.run(1000 * Ms), Share);
  }
}

TEST(Budget, NamesAPinnedFunctionThatAloneIsTooMuch) {
  Simulation program;
  const std::uint32_t cheap = program.add(10, 5, Budget::Function::Pinned);
  const std::uint32_t costly = program.add(10, 5, Budget::Function::Pinned);
  const std::uint32_t rare = program.add(1, 1000);
  program.add(50'000, 5);
  program.run(200 * Ms);
  EXPECT_EQ(program.culprit, 0U);
  program.loads[costly].callsPerMs = 1000;
  program.run(200 * Ms);
  EXPECT_EQ(program.culprit, costly + 1);
  for (const std::uint32_t kept : {cheap, costly, rare})
    EXPECT_TRUE(program.loads[kept].isRecorded);
}

} // namespace
} // namespace weft
