// An event as the reader holds it between decoding and visiting.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace weft::reader {

// As format::Op, with the entry added.
enum class EventKind : std::uint8_t { Return, Throw, Jump, Suspend, Resume, Note, Enter };

struct EventHead {
  std::uint32_t function = 0; // for Enter and Resume, as FunctionIds gives it
  EventKind kind = EventKind::Enter;
  bool estimated = false;
  bool hasData = false;
  std::int8_t depthChange = 1;
};

struct Event : EventHead {
  std::uint64_t time;
};

class EventBuffer {
public:
  // Forgets the events, and makes room for `size` new ones, which hold whatever was in memory.
  void reset(std::size_t size);
  void truncate(const Event *end) { size_ = end - begin(); }

  Event *begin() const { return events_.get(); }
  Event *end() const { return begin() + size_; }
  std::size_t size() const { return size_; }

private:
  std::unique_ptr<Event, decltype(&std::free)> events_{nullptr, std::free};
  std::size_t size_ = 0, capacity_ = 0;
};

} // namespace weft::reader
