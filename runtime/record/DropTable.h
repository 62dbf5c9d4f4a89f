// Tells the trace when functions were dropped. The records lie in the buffer file, so they outlast
// both a ring's events and a crash. Everything here needs the registry's lock.
#pragma once

#include "runtime/record/BufferPool.h"

namespace weft {

class DropTable {
public:
  explicit DropTable(BufferPool &pool) : pool_(pool) {}

  void drop(std::uint32_t function, std::uint64_t afterCalls, const format::ClockSample &now);
  void restore(std::uint32_t function, const format::ClockSample &now);

private:
  struct Entry {
    std::uint32_t function;
    format::DropRecord *record;
    std::uint64_t restoredNs;
  };

  Entry *placeOf(std::uint32_t function) const;
  format::DropRecord *newRecord();

  BufferPool &pool_;
  format::RawBuffer *newest_ = nullptr;
  Array<Entry> entries_; // by function
};

} // namespace weft
