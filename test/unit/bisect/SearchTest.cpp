// The searches find what was planted in a simulated program, within their bounds on test runs.
#include "tools/weft/bisect/Search.h"
#include "common/abi/hosted/BisectFiles.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include <gtest/gtest.h>

namespace weft::bisect {
namespace {

using Sets = std::set<Candidates>;

bool holds(const Candidates &set, std::size_t one) { return std::ranges::count(set, one) != 0; }

// Fails when all the functions of some fault are optimised.
struct Program {
  std::size_t size;
  Sets faults;
  Candidates likely;
  std::function<std::optional<Verdict>(const Candidates &)> quirk;

  Sets found;
  // The two runs that check the premise come first.
  std::size_t runs = 2;

  Verdict run(const Candidates &set) {
    ++runs;
    if (const auto verdict = quirk ? quirk(set) : std::nullopt)
      return *verdict;
    const auto shows = [&](const Candidates &fault) { return without(fault, set).empty(); };
    return std::ranges::any_of(faults, shows) ? Verdict::Fail : Verdict::Pass;
  }

  SearchEnd search() {
    std::map<Candidates, Verdict> known = {{{}, Verdict::Pass}};
    FunctionSearch search{.likely = likely};
    for (std::size_t function = 0; function < size; ++function)
      search.fileOf.push_back(function / 8);
    search.retest = [&](Candidates set) {
      std::ranges::sort(set);
      return known[set] = run(set);
    };
    search.test = [&](Candidates set) {
      std::ranges::sort(set);
      return known.contains(set) ? known[set] : search.retest(set);
    };
    search.found = [&](const Candidates &set) { return found.insert(set).second; };
    return findCulprits(search);
  }
};

double bound(std::size_t size) { return std::log2(size) + 5; }

Candidates distinct(std::size_t count, std::size_t size, unsigned seed) {
  std::mt19937 random(seed);
  Candidates all(size);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::shuffle(all, random);
  all.resize(count);
  return all;
}

Candidates sorted(Candidates set) {
  std::ranges::sort(set);
  return set;
}

TEST(FunctionSearch, FindsOneCulpritAnywhereWithinTheBound) {
  for (const std::size_t size : {1, 2, 3, 5, 8, 9, 33, 90}) {
    for (std::size_t culprit = 0; culprit < size; ++culprit) {
      Program program{size, {{culprit}}};
      EXPECT_EQ(program.search(), SearchEnd::Complete);
      EXPECT_EQ(program.found, program.faults);
      EXPECT_LE(program.runs, bound(size)) << culprit << " of " << size;
    }
  }
}

TEST(FunctionSearch, FindsTwoIndependentCulpritsWithinTwiceTheBound) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const std::size_t size = 2 + seed * 3;
    const Candidates picked = distinct(2, size, seed);
    Program program{size, {{picked[0]}, {picked[1]}}};
    EXPECT_EQ(program.search(), SearchEnd::Complete);
    EXPECT_EQ(program.found, program.faults);
    EXPECT_LE(program.runs, 2 * bound(size)) << "seed " << seed;
  }
}

TEST(FunctionSearch, FindsSetsThatOnlyFailTogether) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Candidates at = distinct(6, 70, seed);
    Program program{70, {{at[0]}, sorted({at[1], at[2]}), sorted({at[3], at[4], at[5]})}};
    EXPECT_EQ(program.search(), SearchEnd::Complete);
    EXPECT_EQ(program.found, program.faults) << "seed " << seed;
  }
}

TEST(FunctionSearch, LooksForAPartnerInTheSameFileFirst) {
  Program program{4096, {{4001, 4006}}};
  program.search();
  EXPECT_EQ(program.found, program.faults);
  // One run to try the file, three within it, and two to confirm the pair.
  EXPECT_LE(program.runs, bound(4096) + 6);
}

TEST(FunctionSearch, DropsAFunctionThatOnlyUndidAnothersMasking) {
  // Function 0 hides the fault in function 1, until function 6 is optimised too.
  Program program{8, {{1}}};
  program.quirk = [](const Candidates &set) {
    return holds(set, 0) && !holds(set, 6) ? std::optional(Verdict::Pass) : std::nullopt;
  };
  program.search();
  EXPECT_EQ(program.found, program.faults);
}

TEST(FunctionSearch, LikelyFunctionsSaveRunsAndHideNothing) {
  Program right{4096, {{700}}, {5, 700, 900, 3000}};
  EXPECT_EQ(right.search(), SearchEnd::Complete);
  EXPECT_EQ(right.found, right.faults);
  EXPECT_LE(right.runs, bound(4) + 1);

  Program partly{100, {{7}, {50}}, {5, 50}};
  EXPECT_EQ(partly.search(), SearchEnd::Complete);
  EXPECT_EQ(partly.found, partly.faults);
}

TEST(FunctionSearch, GoesRoundAFunctionThatKeepsTheTestFromTelling) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Candidates picked = distinct(2, 40, seed);
    Program program{40, {{picked[0]}}};
    program.quirk = [&](const Candidates &set) {
      return holds(set, picked[1]) && !holds(set, picked[0]) ? std::optional(Verdict::CannotTell)
                                                             : std::nullopt;
    };
    EXPECT_EQ(program.search(), SearchEnd::Undecided);
    EXPECT_EQ(program.found, program.faults) << "seed " << seed;
  }
}

TEST(FunctionSearch, NamesNothingWhenTheTestNeverTells) {
  Program program{1000, {{3}}};
  program.quirk = [](const Candidates &) { return Verdict::CannotTell; };
  EXPECT_EQ(program.search(), SearchEnd::Undecided);
  EXPECT_TRUE(program.found.empty());
  EXPECT_LE(program.runs, 20U);
}

TEST(StepSearch, FindsAnyStepAndIsQuickForALikelyOne) {
  const std::vector<std::size_t> likely = {4, 9, 30, 31, 77, 120, 150};
  for (std::size_t faulty = 1; faulty <= 200; ++faulty) {
    std::size_t runs = 0;
    const auto test = [&](std::size_t count) {
      ++runs;
      return count >= faulty ? Verdict::Fail : Verdict::Pass;
    };
    EXPECT_EQ(findFailingStep({200, likely, 0, test}), faulty);
    EXPECT_LE(runs, holds(likely, faulty) ? 4U : 10U) << faulty;
  }
}

TEST(StepSearch, GoesRoundStepsThatCannotTellUnlessTheyHideTheAnswer) {
  const auto undecidedFrom = [](std::size_t first, std::size_t last) {
    return findFailingStep({.count = 40, .test = [=](std::size_t count) {
                              if (count >= first && count <= last)
                                return Verdict::CannotTell;
                              return count >= 30 ? Verdict::Fail : Verdict::Pass;
                            }});
  };
  EXPECT_EQ(undecidedFrom(18, 22), 30U);
  EXPECT_EQ(undecidedFrom(28, 31), std::nullopt);
  EXPECT_EQ(findFailingStep({}), std::nullopt);
}

TEST(Records, HoldAnyBytesAndIgnoreAnUnfinishedLine) {
  const std::vector<Record> records = {{"a\tb", "", "c\\n\n"}, {""}, {"\\"}};
  std::string text;
  for (const Record &record : records)
    text += recordText(record);
  EXPECT_EQ(parseRecords(text + "cut\tshort"), records);
}

} // namespace
} // namespace weft::bisect
