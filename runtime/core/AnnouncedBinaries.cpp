#include "runtime/core/AnnouncedBinaries.h"

#include "runtime/platform/Pages.h"

#include <atomic>

namespace weft {
namespace {

struct Entry {
  // Stored last. A thread that wakes the runtime sets its flag and then reads this, and a
  // constructor or destructor does the opposite, so one of them sees the other.
  std::atomic<const Site *> begin;
  std::atomic<std::uint32_t> count; // not zero while the entry is taken
  std::uint32_t order;
};

// A second one is needed only for more binaries than that at once.
struct Table {
  Entry entries[2048];
  std::atomic<Table *> next;
};

constinit Table first{};
constinit std::atomic<std::uint32_t> announcements;

Table *nextOrNew(Table &table) {
  if (!table.next) {
    Table *none = nullptr;
    table.next.compare_exchange_strong(none,
                                       static_cast<Table *>(platform::mapPages(sizeof(Table))));
  }
  return table.next;
}

// Entries are taken from the front, so one that was never used ends the list.
template <class Visit> void forEachEntry(Visit visit) {
  std::uint32_t left = announcements;
  for (Table *table = &first; table; table = table->next)
    for (Entry &entry : table->entries)
      if (left-- == 0 || !visit(entry))
        return;
}

} // namespace

void announceBinary(std::span<const Site> sites) {
  const std::uint32_t order = ++announcements;
  const auto count = static_cast<std::uint32_t>(sites.size());
  for (Table *table = &first; table; table = nextOrNew(*table))
    for (Entry &entry : table->entries)
      if (std::uint32_t free = 0;
          entry.count == 0 && entry.count.compare_exchange_strong(free, count)) {
        entry.order = order;
        entry.begin = sites.data();
        return;
      }
}

void withdrawBinary(const Site *begin) {
  forEachEntry([&](Entry &entry) {
    if (entry.begin != begin)
      return true;
    entry.begin = nullptr;
    entry.count = 0;
    return false;
  });
}

Array<AnnouncedBinary> announcedBinaries() {
  Array<AnnouncedBinary> binaries;
  forEachEntry([&](const Entry &entry) {
    if (const Site *const begin = entry.begin)
      binaries.push({{begin, entry.count}, entry.order});
    return true;
  });
  std::ranges::sort(binaries, {}, &AnnouncedBinary::order);
  return binaries;
}

} // namespace weft
