// One record for each thread, found by other threads too, with no help from thread destructors.
#pragma once

#include "runtime/platform/Pages.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {

// Records are never freed. One whose thread has ended goes to a new thread just as it was left.
template <class T> class ThreadRecords {
public:
  // A record for the calling thread, which should keep it in a thread-local pointer. Null if memory
  // ran out.
  T *claim() {
    const RuntimeScope scope;
    const std::uint32_t self = platform::threadId();
    // Looking at a few each time keeps the records in proportion to the live threads.
    for (int looked = 0; looked < 4; ++looked) {
      Node *const last = lastLookedAt_.load(std::memory_order_acquire);
      Node *const node = last && last->next ? last->next : first_.load(std::memory_order_acquire);
      if (!node)
        break;
      lastLookedAt_.store(node, std::memory_order_release);
      std::uint32_t owner = node->owner;
      if (!platform::threadExists(owner) && node->owner.compare_exchange_strong(owner, self))
        return &node->record;
    }
    // Fresh pages are zero already, so a large record costs only the pages that are used.
    void *const pages = platform::mapPages(sizeof(Node));
    if (!pages)
      return nullptr;
    Node *const node = new (pages) Node;
    node->owner = self;
    node->next = first_;
    while (!first_.compare_exchange_weak(node->next, node)) {
    }
    return &node->record;
  }

  // Calls visit(record, its thread's id). That thread may be using the record, or may have ended.
  template <class Visit> void forEach(Visit visit) {
    for (Node *node = first_; node; node = node->next)
      visit(node->record, node->owner.load());
  }

  // For a forked child, whose one thread has a new id.
  void keepAfterFork(const T *own) {
    for (Node *node = first_; node; node = node->next)
      if (&node->record == own)
        node->owner = platform::threadId();
  }

private:
  struct Node {
    Node *next = nullptr;
    std::atomic<std::uint32_t> owner = 0;
    T record;
  };

  std::atomic<Node *> first_ = nullptr;
  std::atomic<Node *> lastLookedAt_ = nullptr;
};

} // namespace weft
