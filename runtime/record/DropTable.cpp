#include "runtime/record/DropTable.h"

namespace weft {
namespace {

using format::DropRecord;

// A function that is dropped again this soon has failed its trial, and counts as dropped throughout.
constexpr std::uint64_t TrialNs = 50'000'000;

// The first period is always in use.
DropRecord::Period *latestPeriod(DropRecord &record) {
  return std::find_if(record.periods + 1, std::end(record.periods),
                      [](const DropRecord::Period &period) { return period.fromTick == 0; }) -
         1;
}

} // namespace

DropTable::Entry *DropTable::placeOf(std::uint32_t function) const {
  return std::ranges::lower_bound(entries_, function, {}, &Entry::function);
}

DropRecord *DropTable::newRecord() {
  if (!newest_ || newest_->header.usedBytes + sizeof(DropRecord) > sizeof newest_->slots) {
    if (!(newest_ = pool_.takeForGood()))
      return nullptr;
    newest_->header.content = format::BufferContent::Drops;
  }
  return reinterpret_cast<DropRecord *>(newest_->bytes() + newest_->header.usedBytes);
}

void DropTable::drop(std::uint32_t function, std::uint64_t afterCalls,
                     const format::ClockSample &now) {
  if (!entries_.reserveMore(1))
    return;
  Entry *const entry = placeOf(function);
  if (entry == entries_.end() || entry->function != function) {
    if (DropRecord *const record = newRecord()) {
      *record = {.function = function, .afterCalls = afterCalls, .periods = {{now.ticks}}};
      __atomic_fetch_add(&newest_->header.usedBytes, sizeof *record, __ATOMIC_RELEASE);
      entries_.push({function, record});
      std::rotate(entry, entries_.end() - 1, entries_.end());
    }
    return;
  }
  auto &periods = entry->record->periods;
  DropRecord::Period *const latest = latestPeriod(*entry->record);
  if (latest->toTick == 0 || now.monotonicNs - entry->restoredNs < TrialNs) {
    latest->toTick = 0;
  } else if (latest + 1 != std::end(periods)) {
    latest[1] = {now.ticks};
  } else {
    periods[0].toTick = periods[1].toTick;
    *std::copy(periods + 2, std::end(periods), periods + 1) = {now.ticks};
  }
}

void DropTable::restore(std::uint32_t function, const format::ClockSample &now) {
  if (Entry *const entry = placeOf(function);
      entry != entries_.end() && entry->function == function) {
    latestPeriod(*entry->record)->toTick = now.ticks;
    entry->restoredNs = now.monotonicNs;
  }
}

} // namespace weft
