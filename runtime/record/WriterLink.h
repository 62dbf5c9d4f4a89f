// This process's end of writer/Protocol.h. Everything here needs a RuntimeScope, unless it says not.
#pragma once

#include "runtime/support/Mutex.h"
#include "writer/Protocol.h"
#include "writer/Start.h"

namespace weft {

class WriterLink {
public:
  // The answer to a request that the writer did not take, being stopped or dead.
  static constexpr int WriterIsAbsent = -1;

  // Joins the writer that `key` names, or else starts it. The key changes if another user has taken
  // that name. Returns zero, an errno or a LossReason.
  int connect(const writer::Settings &settings, std::uint64_t &key, const writer::Hello &hello,
              std::span<const char> texts);
  const writer::Welcome &welcome() const { return welcome_; }

  // These need no scope. The first two are null before connect() has succeeded.
  writer::Channel *channel() const { return channel_.load(std::memory_order_acquire); }
  writer::RunPage *runPage() const { return page_; }
  // Whether the writer has been given up on, and has shown no life since.
  bool isAbsent() const;

  // The next buffers of the file. Only one thread may call it at a time. Null if memory ran out.
  format::RawBuffer *mapMore(std::size_t count);

  // Waits until `word` changes, or a little less. False if the writer is absent.
  bool await(const writer::Word &word, std::uint32_t value);

  class Request {
  public:
    explicit Request(WriterLink &link);
    // Whether it can be made: the writer has answered the one before.
    bool isPossible() const { return isPossible_; }
    int make(writer::Command command, std::uint32_t argument = 0,
             std::span<const std::uint8_t> data = {});
    std::span<const std::uint8_t> answer() const { return link_.channel()->heldData(); }

  private:
    WriterLink &link_;
    Lock lock_;
    bool isPossible_;
  };

  // At exit. A writer that this process started is reaped, if nobody else needs it.
  void leave();
  // For a forked child: what it writes no longer reaches its parent's buffers.
  void detach();

private:
  struct Mapping {
    const Mapping *earlier;
    void *memory;
    std::size_t bytes;
  };
  struct Attempt;

  int greet(const Attempt &attempt, int socket);
  int findOrStartWriter(const Attempt &attempt);
  void *keepMapping(void *memory, std::size_t bytes);
  bool awaitAnswer();

  std::atomic<writer::Channel *> channel_ = nullptr;
  writer::RunPage *page_ = nullptr;
  std::atomic<const Mapping *> mappings_ = nullptr; // the latest
  // The page after the last buffer, from which the next ones are mapped.
  void *nextPage_ = nullptr;
  int child_ = 0; // the writer, if this process started it
  writer::Welcome welcome_{};
  Mutex requestMutex_;
  // The writer's count of ticks when it was given up on, plus one. Zero if it has not been.
  std::atomic<std::uint64_t> absentAt_ = 0;
};

} // namespace weft
