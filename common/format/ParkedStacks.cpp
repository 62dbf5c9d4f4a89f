#include "common/format/ParkedStacks.h"

namespace weft::format {
namespace {

std::size_t bytesFor(std::size_t calls) {
  return sizeof(ParkedStacks::Stack) + calls * sizeof(OpenCall);
}

} // namespace

ParkedStacks::~ParkedStacks() {
  for (Stack *&bucket : buckets_)
    while (bucket)
      remove(bucket);
}

ParkedStacks::Stack *&ParkedStacks::bucketOf(Position position) const {
  const std::uint64_t region = (position << PositionShift >> PositionShift) / CalleeReach;
  // Fibers' stacks lie at regular strides, which the multiplication spreads out.
  return buckets_[(region * 0x9e3779b97f4a7c15 >> 32) & (buckets_.size() - 1)];
}

void ParkedStacks::link(Stack *stack) {
  stack->next = std::exchange(bucketOf(stack->stoppedAt), stack);
}

bool ParkedStacks::growBuckets() {
  Array<Stack *> buckets;
  if (!buckets.resize(std::max<std::size_t>(16, buckets_.size() * 2)))
    return false;
  std::fill(buckets.begin(), buckets.end(), nullptr);
  std::swap(buckets, buckets_);
  for (Stack *stack : buckets)
    while (stack) {
      Stack *const next = stack->next;
      link(stack);
      stack = next;
    }
  return true;
}

bool ParkedStacks::add(std::span<const OpenCall> calls, Position stoppedAt, bool announced) {
  if (count_ >= buckets_.size() && !growBuckets())
    return false;
  for (Stack *stack = bucketOf(stoppedAt); stack; stack = stack->next)
    if (stack->stoppedAt == stoppedAt) {
      remove(stack);
      break;
    }
  auto *stack = static_cast<Stack *>(resizeMemory(nullptr, 0, bytesFor(calls.size())));
  if (!stack)
    return false;
  *stack = {.stoppedAt = stoppedAt, .announced = announced, .size = calls.size()};
  std::copy(calls.begin(), calls.end(), stack->calls().begin());
  link(stack);
  ++count_;
  return true;
}

void ParkedStacks::remove(Stack *stack) {
  Stack **holder = &bucketOf(stack->stoppedAt);
  while (*holder != stack)
    holder = &(*holder)->next;
  *holder = stack->next;
  releaseMemory(stack, bytesFor(stack->size));
  --count_;
}

} // namespace weft::format
