// The open calls of a thread's fibers that are switched out, found by stack position.
#pragma once

#include "common/format/OpenCall.h"
#include "common/support/Array.h"

namespace weft::format {

class ParkedStacks {
public:
  struct Stack {
    Stack *next;
    Position stoppedAt;
    // It was seen to switch away, so it will be seen to switch back.
    bool announced;
    std::size_t size;

    // Outermost first. They follow this header in memory.
    std::span<OpenCall> calls() { return {reinterpret_cast<OpenCall *>(this + 1), size}; }
  };

  constexpr ParkedStacks() = default;
  ParkedStacks(ParkedStacks &&other) noexcept = default;
  ParkedStacks &operator=(ParkedStacks &&other) noexcept = default;
  ~ParkedStacks();

  // Replaces any stack that stopped at the same position, since its memory has been reused.
  // False if memory ran out.
  bool add(std::span<const OpenCall> calls, Position stoppedAt, bool announced);
  void remove(Stack *stack);
  bool empty() const { return count_ == 0; }

  // Calls `visit` with every stack that stopped within CalleeReach of `position`, and a few more.
  template <class Visit> void forEachNear(Position position, Visit visit) const {
    if (buckets_.empty())
      return;
    for (const Position near : {position - CalleeReach, position, position + CalleeReach})
      for (Stack *stack = bucketOf(near); stack; stack = stack->next)
        visit(*stack);
  }

  template <class Visit> void forEach(Visit visit) const {
    for (Stack *first : buckets_)
      for (Stack *stack = first; stack; stack = stack->next)
        visit(*stack);
  }

private:
  Stack *&bucketOf(Position position) const;
  void link(Stack *stack);
  bool growBuckets();

  Array<Stack *> buckets_;
  std::size_t count_ = 0;
};

} // namespace weft::format
