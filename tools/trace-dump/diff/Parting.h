// Follows two threads side by side to the first line on which they differ.
#pragma once

#include "tools/trace-dump/Lines.h"
#include "tools/trace-dump/diff/Run.h"

#include <optional>

namespace weft::dump {

struct Parting {
  // Lines that only one thread has, up to where the two agree again.
  struct Side {
    const reader::Thread *thread = nullptr; // null if the other has no partner
    std::uint64_t ns = 0;                   // of the first difference
    std::vector<Line> lines;
  };

  std::array<Side, 2> sides;
  std::uint64_t equalLines = 0;
  // These are the first thread's.
  std::vector<Line> open;  // the calls that are under way at the start of `before`
  std::deque<Line> before; // the last equal lines
  std::vector<Line> after; // equal again
  bool isCut = false;      // they do not agree again soon, and `lines` is only the start

  std::uint64_t ns() const { return sides[sides[0].thread ? 0 : 1].ns; }
};

class PartingFinder {
public:
  PartingFinder(Run &first, Run &second, std::size_t context, bool withValues);

  // Nothing if the threads differ in ids alone, or in which values were recorded.
  std::optional<Parting> find(const ThreadPair &pair);

private:
  using Window = std::vector<Line>;

  bool areSame(const Line &first, const Line &second);
  bool haveSameData(const Line &first, const Line &second);
  bool areSameButForIds(std::string_view first, std::string_view second) const;
  bool isSameId(std::string_view first, std::string_view second) const;
  void keepAsContext(Line line, Parting &parting) const;
  void splitWhereTheyAgree(Window &first, Window &second, Parting &parting);

  Run &first_, &second_;
  const std::size_t context_;
  const bool withValues_;
  cli::Progress progress_;
  ThreadPair pair_{};
  // The two runs' pids, paired in the order in which the processes began.
  std::unordered_multimap<std::uint32_t, std::uint32_t> pids_;
  reader::Values firstValues_{reader::Values::Comparable},
      secondValues_{reader::Values::Comparable};
};

} // namespace weft::dump
