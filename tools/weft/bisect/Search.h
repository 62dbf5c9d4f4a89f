// The searches of `weft bisect`, over plain numbers. They neither build nor run anything.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace weft::bisect {

enum class Verdict { Pass, Fail, CannotTell };

// Functions, by number.
using Candidates = std::vector<std::size_t>;

// The members of `set` that are not in `excluded`, in their order.
Candidates without(Candidates set, Candidates excluded);

// The test must be known to pass with no candidate optimised, and to fail with all of them.
struct FunctionSearch {
  // Each candidate's file. Numbering a file's functions together keeps rebuilds small.
  std::vector<std::size_t> fileOf;
  // Searched first. A wrong guess costs one run and hides nothing.
  Candidates likely;
  // Both run the test with only these optimised. `test` may answer from memory.
  std::function<Verdict(const Candidates &)> test, retest;
  // Takes a sorted set that fails, and does not without any one member. False ends the search.
  std::function<bool(const Candidates &)> found;
};

enum class SearchEnd {
  // The test passes with everything optimised but the culprits.
  Complete,
  Stopped,
  // Too many runs could not tell, so there may be more culprits.
  Undecided,
};

// A culprit of one function among N takes ceil(log2 N) + 2 runs.
SearchEnd findCulprits(const FunctionSearch &search);

// The test must be known to fail after all `count` steps, and is taken to pass after none.
struct StepSearch {
  std::size_t count = 0;
  // The steps, counted from 1 and in order, that are worth trying first.
  std::vector<std::size_t> likely;
  // The very first to try, or 0.
  std::size_t first = 0;
  // Runs the test with only the first so many steps.
  std::function<Verdict(std::size_t)> test;
};

// A step that turns a pass into a failure. Nothing if the test cannot tell which.
std::optional<std::size_t> findFailingStep(const StepSearch &search);

} // namespace weft::bisect
