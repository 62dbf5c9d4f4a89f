#include "tools/trace-dump/Histogram.h"

#include <numeric>

namespace weft::dump {

std::uint64_t Histogram::startOf(unsigned bucket) {
  const unsigned shift = std::max(bucket >> FractionBits, 1U) - 1;
  return std::uint64_t{bucket - (shift << FractionBits)} << shift;
}

void Histogram::coverAndAdd(std::uint64_t ns) {
  const unsigned bucket = bucketOf(ns);
  if (counts_.empty())
    firstBucket_ = bucket;
  const unsigned below = firstBucket_ - std::min(firstBucket_, bucket);
  firstBucket_ -= below;
  std::vector<std::uint64_t> counts(
      std::max<std::size_t>(below + counts_.size(), bucket - firstBucket_ + 1));
  std::ranges::copy(counts_, counts.begin() + below);
  counts_ = std::move(counts);
  add(ns);
}

std::uint64_t Histogram::percentile(unsigned percent) const {
  const std::uint64_t total = std::accumulate(counts_.begin(), counts_.end(), std::uint64_t{0});
  const std::uint64_t rank = (total * percent + 99) / 100;
  if (rank <= 1 || rank == total)
    return rank == total ? max() : min();
  unsigned bucket = firstBucket_;
  for (std::uint64_t seen = 0; (seen += counts_[bucket - firstBucket_]) < rank;)
    ++bucket;
  return std::clamp(std::midpoint(startOf(bucket), startOf(bucket + 1) - 1), min(), max());
}

std::vector<Histogram::Range> Histogram::byPowersOfTwo() const {
  std::vector<Range> ranges;
  for (unsigned index = 0; index < counts_.size(); ++index) {
    const std::uint64_t fromNs = std::bit_floor(startOf(firstBucket_ + index));
    if (ranges.empty() || ranges.back().fromNs != fromNs)
      ranges.push_back({fromNs, 0});
    ranges.back().count += counts_[index];
  }
  return ranges;
}

} // namespace weft::dump
