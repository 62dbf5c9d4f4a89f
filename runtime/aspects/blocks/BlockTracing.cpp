// Begins and ends traced blocks.
//
// One advice on every function serves them all, and a thread's outermost block puts it `under` that
// advice. So advice/Under.h decides when functions are armed, and follows jumps and fibers.
#include "runtime/advice/Attach.h"
#include "runtime/advice/Under.h"
#include "runtime/aspects/blocks/Footprint.h"
#include "runtime/core/OnlyRuntime.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/PublicError.h"

// The footprint is the block itself, so that a loop of blocks allocates nothing.
struct weft_block : weft_footprint {
  weft::FootprintBuilder builder;
  weft_block *next;
  // Where the outermost block on its stack is, as Mark::under has it.
  std::uint64_t root;
  bool isOutermost;
};

namespace weft {
namespace {

constinit std::atomic<Slot *> sharedAdvice;
constinit std::atomic<weft_block *> spares[16];
// Those of the thread's fibers too, and those that a long jump has left.
WEFT_THREAD_LOCAL weft_block *openBlocks;

template <void (FootprintBuilder::*Step)(Frame &)> void advise(weft_call *call, void * /*unused*/) {
  Frame &frame = frameOf(call);
  const Mark &mark = thisThread.marks->marks[frame.plan->slots[frame.current]->index];
  for (weft_block *block = openBlocks; block; block = block->next)
    if (block->root == mark.under || block->root == mark.underAtHome)
      (block->builder.*Step)(frame);
}

[[gnu::cold, gnu::noinline]] Slot *attachAdvice(weft_error *error) {
  Message message;
  if (!claimProcess(message)) {
    failWith(error, message);
    return nullptr;
  }
  Slot *const slot = attach({.pointcut = "all",
                             .before = advise<&FootprintBuilder::enter>,
                             .after = advise<&FootprintBuilder::leave>,
                             .flags = WEFT_ALLOW_UNMATCHED,
                             .under = "none"},
                            {.sleeps = true}, message);
  if (!slot) {
    failWith(error, message);
    return nullptr;
  }
  Slot *first = nullptr;
  if (sharedAdvice.compare_exchange_strong(first, slot))
    return slot;
  detach(*slot);
  return first;
}

weft_block *takeBlock() {
  for (std::atomic<weft_block *> &spare : spares)
    if (weft_block *const block = spare.load() ? spare.exchange(nullptr) : nullptr)
      return block;
  return create<weft_block>();
}

void giveBack(weft_block *block) {
  if (block->builder.isWorthReusing())
    for (std::atomic<weft_block *> &spare : spares)
      if (weft_block *none = nullptr; spare.compare_exchange_strong(none, block))
        return;
  destroy(block);
}

// Blocks whose root lay just where a new one does were left by a jump.
void dropBlocksAt(std::uint64_t root) {
  for (weft_block **link = &openBlocks; *link;) {
    if ((*link)->root == root)
      giveBack(std::exchange(*link, (*link)->next));
    else
      link = &(*link)->next;
  }
}

bool unlink(const weft_block *block) {
  weft_block **link = &openBlocks;
  while (*link && *link != block)
    link = &(*link)->next;
  if (!*link)
    return false;
  *link = block->next;
  return true;
}

} // namespace
} // namespace weft

using namespace weft;

weft_block *weft_begin_block(const void *closure, weft_error *error) {
  Slot *slot = sharedAdvice;
  if (!slot && !(slot = attachAdvice(error)))
    return nullptr;
  weft_block *const block = ownMarks() ? takeBlock() : nullptr;
  if (!block) {
    weft_fail(error, "cannot trace a block: %s",
              thisThread.insideRuntime() ? "Weft itself called this code; move the block elsewhere"
                                         : "out of memory");
    return nullptr;
  }
  block->builder.begin(closure);
  // Inside the caller's frame, so that a jump to the caller itself does not leave the block.
  const std::uint64_t place = identityOf(0, static_cast<const char *>(__builtin_dwarf_cfa()) + 16);
  enterUnder(*slot, place);
  block->root = thisThread.marks->marks[slot->index].under;
  block->isOutermost = block->root == place;
  if (block->isOutermost)
    dropBlocksAt(place);
  block->next = openBlocks;
  // A signal handler's calls may read the list.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return openBlocks = block;
}

weft_footprint *weft_end_block(weft_block *block, weft_error *error) {
  if (block->isOutermost && ownMarks())
    leaveUnder(*sharedAdvice, block->root);
  // The other thread still lists the block, so it must stay.
  if (!unlink(block)) {
    weft_fail(error, "a traced block moved to another thread; keep its fiber on one");
    return nullptr;
  }
  if (block->builder.finish(*block))
    return block;
  giveBack(block);
  weft_fail(error, "cannot trace a block: out of memory");
  return nullptr;
}

void weft_free_footprint(weft_footprint *footprint) {
  if (footprint)
    giveBack(static_cast<weft_block *>(footprint));
}
