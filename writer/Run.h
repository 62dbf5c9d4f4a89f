// What the services of all of a run's processes share.
#pragma once

#include "writer/Disk.h"
#include "writer/Protocol.h"

namespace weft::writer {

struct Run {
  static constexpr std::uint32_t Closed = 1U << 31;

  const Settings &settings;
  std::uint32_t parent; // the process that started the writer
  int listener;
  Disk disk{settings};
  int pageFile = -1;
  RunPage *page = nullptr;
  // How many there are, or Closed once the writer is ending.
  Word services = 0;
  std::atomic<bool> hasRefused = false;

  // Another opening of the page's file, which any thread can get.
  platform::Descriptor reopenPage() const;
  // Whether some process has the page mapped, as a forked child does before its first event.
  bool isPageInUse() const;
  bool isRootAlive() const;
  // Takes no more processes, if it has just that many.
  bool closeAt(std::uint32_t count) { return services.compare_exchange_strong(count, Closed); }
};

[[noreturn]] void exitWriter();

} // namespace weft::writer
