// Stacks are kept as a tree of addresses, so memory follows the variety of stacks and not the time.
#include "codemap/sample/Samples.h"

#include <weft/samples.h>

#include <algorithm>
#include <vector>

namespace weft::sample {
namespace {

constexpr std::size_t MaxDepth = 200;
constexpr std::uint32_t MaxNodes = 1 << 21;
constexpr int BucketBits = 16;

struct Node {
  Place address;
  std::uint64_t periods;
  std::uint32_t caller;
  std::uint32_t nextInBucket;
};

// Node 0 is the root. Pages that are never touched take no memory.
Node nodes[MaxNodes];
std::uint32_t buckets[1 << BucketBits];
std::uint32_t nodeCount = 1;
std::uint64_t samples;
std::uint64_t periodNs;
// Less than a period, which the next sample gets.
std::uint64_t leftOverNs;
bool wantsWholeStacks;

// Zero if the tree is full.
std::uint32_t calleeOf(std::uint32_t caller, Place address) {
  const std::uint64_t hash = (address ^ (std::uint64_t{caller} << 32)) * 0x9e3779b97f4a7c15;
  std::uint32_t &bucket = buckets[hash >> (64 - BucketBits)];
  for (std::uint32_t index = bucket; index != 0; index = nodes[index].nextInBucket)
    if (nodes[index].address == address && nodes[index].caller == caller)
      return index;
  if (nodeCount == MaxNodes)
    return 0;
  nodes[nodeCount] = {address, 0, caller, bucket};
  return bucket = nodeCount++;
}

void take(const weft_sample *sample, void * /*unused*/) {
  static Place places[MaxDepth + 1];
  const std::size_t depth = std::min(sample->depth, wantsWholeStacks ? MaxDepth : 1);
  const bool isCut = wantsWholeStacks && (!sample->is_whole || depth < sample->depth);
  *std::copy_n(sample->addresses, depth, places) = MissingFrames;
  const std::span stack(places, depth + isCut);
  findPlaces(stack);

  std::uint32_t node = 0;
  for (auto address = stack.rbegin(); address != stack.rend(); ++address)
    if (node = calleeOf(node, *address); node == 0)
      break;
  leftOverNs += sample->cpu_ns;
  nodes[node].periods += leftOverNs / periodNs;
  leftOverNs %= periodNs;
  ++samples;
}

void forgetParentsSamples(void * /*unused*/) {
  std::ranges::fill(buckets, 0);
  nodes[0].periods = samples = leftOverNs = 0;
  nodeCount = 1;
}

} // namespace

bool startSampling(std::uint64_t period, bool wholeStacks, weft_error *error) {
  periodNs = period;
  wantsWholeStacks = wholeStacks;
  keepLoadedFiles();
  const weft_sample_listener listener{.period_ns = period,
                                      .depth = wholeStacks ? MaxDepth : 1,
                                      .take = take,
                                      .forked = forgetParentsSamples,
                                      .data = nodes};
  return weft_start_sampling(&listener, error);
}

std::uint64_t finishSampling(const std::function<void(Stack, std::uint64_t)> &receive) {
  weft_stop_sampling(nodes);
  std::vector<Place> stack;
  for (const Node &innermost : std::span(nodes, nodeCount)) {
    if (innermost.periods == 0)
      continue;
    stack.clear();
    for (const Node *node = &innermost; node != nodes; node = &nodes[node->caller])
      stack.push_back(node->address);
    receive(stack, innermost.periods);
  }
  return samples;
}

} // namespace weft::sample
