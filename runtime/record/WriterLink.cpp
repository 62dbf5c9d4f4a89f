#include "runtime/record/WriterLink.h"

#include "runtime/platform/Pages.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/platform/Sockets.h"
#include "runtime/support/Allocator.h"

#include <linux/futex.h>

namespace weft {
namespace {

using platform::Descriptor;

// A writer that is only slow is waited for. One that does not even tick for a second is not. Waits
// are counted rather than timed, so a whole container that was frozen has lost no time.
constexpr std::uint64_t WaitNs = 50'000'000;
constexpr int WaitsWithoutTick = 20;

// A writer may be ending just as it is reached, or another process may start one first.
constexpr int Attempts = 8;
constexpr int TryAgain = ECONNRESET;

} // namespace

struct WriterLink::Attempt {
  WriterLink &link;
  const writer::Settings &settings;
  std::uint64_t &key;
  const writer::Hello &hello;
  std::span<const char> texts;
};

int WriterLink::greet(const Attempt &attempt, int socket) {
  int failure = platform::sendAll(socket, format::bytesOf(attempt.hello));
  failure =
      failure
          ? failure
          : platform::sendAll(socket, {reinterpret_cast<const std::uint8_t *>(attempt.texts.data()),
                                       attempt.texts.size()});
  {
    const Descriptor page = failure ? Descriptor(-failure) : platform::receiveDescriptor(socket);
    if (page.failure())
      return page.failure() == EMFILE ? EMFILE : TryAgain;
    if (page_)
      platform::unmapPages(page_, sizeof *page_);
    page_ = static_cast<writer::RunPage *>(platform::mapFile(page.get(), 0, sizeof *page_));
  }
  if (platform::receiveAll(socket, &welcome_, sizeof welcome_) != 0)
    return TryAgain;
  if (welcome_.failure)
    return welcome_.failure;
  const Descriptor file = platform::receiveDescriptor(socket);
  if (file.failure())
    return file.failure();
  void *const memory =
      keepMapping(platform::mapFile(file.get(), 0, format::BufferBytes + platform::pageBytes()),
                  format::BufferBytes);
  if (!memory || !page_)
    return ENOMEM;
  channel_.store(static_cast<writer::Channel *>(memory), std::memory_order_release);
  return 0;
}

int WriterLink::findOrStartWriter(const Attempt &attempt) {
  int failure = TryAgain;
  for (int tried = 0; tried < Attempts && failure == TryAgain; ++tried) {
    if (const Descriptor listener = platform::listenAt(writer::SocketPrefix, attempt.key);
        !listener.failure()) {
      if ((child_ = writer::start(attempt.settings, listener.get())) < 0)
        return -std::exchange(child_, 0);
    } else if (listener.failure() != EADDRINUSE) {
      return listener.failure();
    }
    const Descriptor socket = platform::connectTo(writer::SocketPrefix, attempt.key);
    if (socket.failure())
      failure = socket.failure() == EMFILE ? EMFILE : TryAgain;
    else if (platform::peerOf(socket.get()).isOwnUserOrRoot)
      failure = greet(attempt, socket.get());
    // That writer is stopped, does not know this process, or is not to be trusted with it.
    if (failure == TryAgain && tried > 0)
      attempt.key = platform::randomNumber();
  }
  return failure;
}

int WriterLink::connect(const writer::Settings &settings, std::uint64_t &key,
                        const writer::Hello &hello, std::span<const char> texts) {
  Attempt attempt{*this, settings, key, hello, texts};
  return platform::runWithSpareDescriptors(
      [](void *pointer) {
        const Attempt &own = *static_cast<Attempt *>(pointer);
        return own.link.findOrStartWriter(own);
      },
      &attempt);
}

void *WriterLink::keepMapping(void *memory, std::size_t bytes) {
  if (!memory)
    return nullptr;
  nextPage_ = static_cast<char *>(memory) + bytes;
  if (const Mapping *const mapping = create<Mapping>(mappings_.load(), memory, bytes))
    mappings_ = mapping;
  return memory;
}

format::RawBuffer *WriterLink::mapMore(std::size_t count) {
  const std::size_t bytes = count * format::BufferBytes;
  return static_cast<format::RawBuffer *>(
      keepMapping(platform::extendFileMapping(nextPage_, bytes + platform::pageBytes()), bytes));
}

void WriterLink::detach() {
  for (const Mapping *mapping = mappings_; mapping; mapping = mapping->earlier)
    platform::detachFromFile(mapping->memory, mapping->bytes);
  if (nextPage_)
    platform::unmapPages(nextPage_, platform::pageBytes());
}

bool WriterLink::isAbsent() const {
  return (page_->owner & FUTEX_OWNER_DIED) != 0 ||
         absentAt_ == page_->ticksSoFar + std::uint64_t{1};
}

bool WriterLink::await(const writer::Word &word, std::uint32_t value) {
  std::uint32_t ticks = page_->ticksSoFar;
  for (int waits = 0; !isAbsent();) {
    if (platform::waitWhileShared(word, value, WaitNs))
      return true;
    page_->askForTicks();
    waits = std::exchange(ticks, page_->ticksSoFar) == page_->ticksSoFar ? waits + 1 : 0;
    if (waits == WaitsWithoutTick)
      absentAt_ = ticks + std::uint64_t{1};
  }
  return word != value;
}

bool WriterLink::awaitAnswer() {
  const writer::Channel &shared = *channel();
  for (std::uint32_t answered; (answered = shared.answered) != shared.asked;)
    if (!await(shared.answered, answered))
      return false;
  return true;
}

WriterLink::Request::Request(WriterLink &link)
    : link_(link), lock_(link.requestMutex_), isPossible_(link.awaitAnswer()) {}

int WriterLink::Request::make(writer::Command command, std::uint32_t argument,
                              std::span<const std::uint8_t> data) {
  if (!isPossible_)
    return WriterIsAbsent;
  writer::Channel &shared = *link_.channel();
  shared.command = command;
  shared.argument = argument;
  shared.holdData(data);
  ++shared.asked;
  shared.ring();
  isPossible_ = link_.awaitAnswer();
  return isPossible_ ? static_cast<int>(shared.result) : WriterIsAbsent;
}

void WriterLink::leave() {
  if (child_ == 0 || isAbsent())
    return;
  platform::detachFromFile(page_, sizeof *page_);
  if (Request(*this).make(writer::Command::Leave) == 0)
    platform::awaitHiddenProcess(child_);
}

} // namespace weft
