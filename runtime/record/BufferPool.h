// The buffers that no thread has, and the asking for more. Everything here needs a RuntimeScope,
// unless it says not.
#pragma once

#include "runtime/record/WriterLink.h"

namespace weft {

class BufferPool {
public:
  static constexpr std::size_t NoLimit = SIZE_MAX / 2;

  explicit BufferPool(WriterLink &link) : link_(link) {}

  // Waits for the writer if it has fallen behind. The pool grows to `limit` buffers at most, and
  // ahead of need for a busy thread. Null if there will be none.
  format::RawBuffer *take(std::size_t limit, bool isBusy);
  // It counts towards no limit. For something other than events.
  format::RawBuffer *takeForGood();
  // It must have been wiped.
  void giveBack(format::RawBuffer &buffer);
  // Hands a thread's buffer to the writer. It takes no lock.
  void submit(format::RawBuffer &buffer);

  // Tells the writer that a ring's buffer is full, and may be archived. It takes no lock.
  void announceFilled(const format::RawBuffer &buffer);

  // Whether take() is sure to fail. It needs no scope.
  bool isExhausted() const;
  // Why the pool cannot grow, or zero.
  int growthFailure() const;

private:
  format::RawBuffer *takeAtHand(bool isBusy);
  void askForMore(std::size_t limit);

  WriterLink &link_;
  std::atomic<std::size_t> submitted_ = 0; // ever
  std::atomic<std::size_t> takenForGood_ = 0;
  std::atomic<bool> ranOut_ = false;
  std::atomic<bool> cannotMap_ = false;

  // Guards the rest. Only its holder waits for the writer, and other threads wait for the lock.
  Mutex mutex_;
  Array<format::RawBuffer *> mapped_; // in the file's order
  std::size_t everUsed_ = 0;          // the first so many
  std::size_t returned_ = 0;          // by the writer, ever
  Array<format::RawBuffer *> free_;
};

} // namespace weft
