// Functions are found one at a time. With those found so far optimised, a binary search finds the
// shortest prefix of the others that makes the test fail. The last function of that prefix is needed
// for the failure, and none after it is. Searching prefixes, rather than halves, keeps together the
// functions that only fail together, and changes half as many files at each step as at the last.
#include "tools/weft/bisect/Search.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <utility>

namespace weft::bisect {
namespace {

// A search gives up after this many runs in a row that cannot tell.
constexpr int MaxUndecidedRuns = 16;

// Reorders `pool`, and returns the length of a prefix that fails along with `needed`, and passes
// without its last member. `firstTry` is a length worth trying before the middle.
std::optional<std::size_t> shortestFailingPrefix(const FunctionSearch &search,
                                                 const Candidates &needed, Candidates &pool,
                                                 std::size_t firstTry) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a resumed search must ask the same questions.
  std::minstd_rand random;
  auto passing = pool.begin();
  auto failing = pool.end();
  int undecided = 0;
  while (failing - passing > 1) {
    auto middle = std::next(pool.begin(), static_cast<std::ptrdiff_t>(std::exchange(firstTry, 0)));
    if (middle <= passing || middle >= failing)
      middle = passing + (failing - passing) / 2;
    Candidates trial = needed;
    trial.insert(trial.end(), pool.begin(), middle);
    const Verdict verdict = search.test(trial);
    if (verdict != Verdict::CannotTell) {
      (verdict == Verdict::Fail ? failing : passing) = middle;
      undecided = 0;
    } else if (++undecided == MaxUndecidedRuns) {
      return std::nullopt;
    } else if (undecided % 2 == 1) {
      // Any part of the open range makes as good a question: first the other half, then any.
      std::reverse(passing, failing);
    } else {
      std::shuffle(passing, failing, random);
    }
  }
  return failing - pool.begin();
}

// Optimising one function can hide another's fault, so a member may have ceased to be needed.
void dropNeedless(const FunctionSearch &search, Candidates &set) {
  for (std::size_t index = 0; set.size() > 1 && index < set.size();) {
    Candidates smaller = without(set, {set[index]});
    ++index;
    if (search.test(smaller) == Verdict::Fail) {
      set = std::move(smaller);
      index = 0;
    }
  }
}

std::optional<Candidates> minimalFailingSet(const FunctionSearch &search,
                                            const Candidates &remaining, Candidates pool) {
  Candidates needed;
  std::size_t neighbours = 0;
  while (!pool.empty()) {
    const auto length = shortestFailingPrefix(search, needed, pool, neighbours);
    if (!length)
      break;
    needed.push_back(pool[*length - 1]);
    pool.resize(*length - 1);
    // If this function fails alone, the next question is whether the rest pass. With most of them
    // optimised already, asking now saves compiling them all again.
    if (needed.size() == 1 && 2 * *length > remaining.size())
      search.test(without(remaining, needed));
    if (search.retest(needed) == Verdict::Fail) {
      dropNeedless(search, needed);
      std::ranges::sort(needed);
      return needed;
    }
    // The rest of the set is most often in the same file, as inlining is what joins them.
    const auto others = std::ranges::partition(pool, [&](std::size_t candidate) {
      return search.fileOf[candidate] == search.fileOf[needed.back()];
    });
    std::ranges::sort(others);
    neighbours = pool.size() - others.size();
  }
  return std::nullopt;
}

} // namespace

Candidates without(Candidates set, Candidates excluded) {
  std::ranges::sort(excluded);
  std::erase_if(set, [&](std::size_t one) { return std::ranges::binary_search(excluded, one); });
  return set;
}

SearchEnd findCulprits(const FunctionSearch &search) {
  Candidates remaining(search.fileOf.size());
  std::iota(remaining.begin(), remaining.end(), 0);
  Candidates likely = search.likely;
  while (true) {
    if (!likely.empty() && search.test(likely) != Verdict::Fail)
      likely.clear();
    const auto culprit = minimalFailingSet(search, remaining, likely.empty() ? remaining : likely);
    if (!culprit)
      return SearchEnd::Undecided;
    if (!search.found(*culprit))
      return SearchEnd::Stopped;
    remaining = without(remaining, *culprit);
    likely = without(likely, *culprit);
    const Verdict verdict = search.test(remaining);
    if (verdict != Verdict::Fail)
      return verdict == Verdict::Pass ? SearchEnd::Complete : SearchEnd::Undecided;
  }
}

std::optional<std::size_t> findFailingStep(const StepSearch &search) {
  std::size_t passing = 0;
  std::size_t failing = search.count;
  std::set<std::size_t> tried;
  const auto isOpen = [&](std::size_t step) {
    return step > passing && step < failing && !tried.contains(step);
  };
  bool onlyLikelySoFar = true;
  const auto choose = [&]() -> std::size_t {
    if (isOpen(search.first))
      return search.first;
    std::vector<std::size_t> open;
    std::ranges::copy_if(search.likely, std::back_inserter(open), isOpen);
    // If the steps that seemed to change nothing really did not, one run rules them all out.
    if (open.empty() && std::exchange(onlyLikelySoFar, false) && isOpen(failing - 1))
      return failing - 1;
    if (open.empty())
      for (std::size_t step = passing + 1; step < failing; ++step)
        if (isOpen(step))
          open.push_back(step);
    return open.empty() ? 0 : open[open.size() / 2];
  };

  for (int undecided = 0; failing - passing > 1;) {
    const std::size_t step = choose();
    if (step == 0 || undecided == MaxUndecidedRuns)
      return std::nullopt;
    tried.insert(step);
    const Verdict verdict = search.test(step);
    undecided = verdict == Verdict::CannotTell ? undecided + 1 : 0;
    if (verdict != Verdict::CannotTell)
      (verdict == Verdict::Fail ? failing : passing) = step;
  }
  return failing == 0 ? std::nullopt : std::optional(failing);
}

} // namespace weft::bisect
