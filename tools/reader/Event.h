// An event as the reader holds it between decoding and visiting.
#pragma once

#include <cstdint>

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

} // namespace weft::reader
