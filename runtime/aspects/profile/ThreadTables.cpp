#include "runtime/aspects/profile/ThreadTables.h"

#include "runtime/aspects/profile/Sampler.h"
#include "runtime/support/ThreadRecords.h"

namespace weft {
namespace {

// The list has a page of its own, which is empty in a child that no fork handler ran in. That keeps
// the child out of counters that it shares with its parent.
struct TableList {
  CountTable **tables;
};
constinit ThreadRecords<TableList> lists;

} // namespace

CountTable **claimTables() {
  if (TableList *const list = thisThread.counts ? nullptr : lists.claim()) {
    if (!list->tables)
      list->tables =
          static_cast<CountTable **>(platform::mapPagesWipedOnFork(MaxProfiles * sizeof(void *)));
    thisThread.counts = list->tables;
    sampleThisThread();
  }
  return const_cast<CountTable **>(thisThread.counts);
}

void keepTablesAfterFork() {
  lists.forEach([](TableList &list, std::uint32_t /*thread*/) {
    if (list.tables && list.tables == thisThread.counts)
      lists.keepAfterFork(&list);
  });
}

} // namespace weft
