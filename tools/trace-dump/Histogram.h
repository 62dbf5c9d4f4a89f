// Durations in bounded memory: exact below 32 ns, and within about 3% above.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace weft::dump {

class Histogram {
public:
  void add(std::uint64_t ns) {
    const unsigned bucket = bucketOf(ns);
    if (bucket - firstBucket_ >= counts_.size()) [[unlikely]]
      return coverAndAdd(ns);
    ++counts_[bucket - firstBucket_];
    if (ns < min_) [[unlikely]]
      min_ = ns;
    if (ns > max_) [[unlikely]]
      max_ = ns;
  }

  // Exact. All of these are 0 while it is empty.
  std::uint64_t min() const { return std::min(min_, max_); }
  std::uint64_t max() const { return max_; }
  // The least duration that `percent` of them do not exceed.
  std::uint64_t percentile(unsigned percent) const;

  struct Range {
    std::uint64_t fromNs, count;
  };
  // From the shortest to the longest, each range twice as long as the last.
  std::vector<Range> byPowersOfTwo() const;

private:
  static constexpr unsigned FractionBits = 4;

  static unsigned bucketOf(std::uint64_t ns) {
    const unsigned shift = 63 - FractionBits - std::countl_zero(ns | 1U << FractionBits);
    return (shift << FractionBits) + static_cast<unsigned>(ns >> shift);
  }
  static std::uint64_t startOf(unsigned bucket);
  void coverAndAdd(std::uint64_t ns);

  // Only the buckets from the lowest to the highest in use.
  std::vector<std::uint64_t> counts_;
  std::uint64_t min_ = UINT64_MAX, max_ = 0;
  unsigned firstBucket_ = 0;
};

} // namespace weft::dump
