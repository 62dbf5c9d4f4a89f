// What a trace says besides calls: exceptions, and the program's own marks, counters and spans.
#pragma once

#include <cstdint>
#include <string_view>

namespace weft {

// These values are in traces.
enum class NoteKind : std::uint8_t {
  Unknown, // no data, damaged data, or a kind from a later version
  Thrown,
  Rethrown,
  CleanUp, // a frame starts to run its destructors
  Unwound, // never a note of its own, but the exit data of a call that threw
  Caught,
  Mark,
  Counter,
  SpanBegin,
  SpanEnd, // of the thread's latest open span of that name
};

// The texts are any bytes, so escape them for wherever they are going.
struct NoteFields {
  NoteKind kind = NoteKind::Unknown;
  // An exception's type, a mark's text, or the name of a counter or a span.
  std::string_view name;
  double value = 0; // of a counter

  // The rest is for exceptions.
  std::string_view bases; // a line end follows each
  std::string_view message;
  bool hasMessage = false;
  bool isCut = false;        // the message, or for other kinds the name, was longer
  std::string_view function; // empty for Unwound
  std::string_view file;     // empty without debug information
  std::uint32_t line = 0;

  bool isException() const { return kind >= NoteKind::Thrown && kind <= NoteKind::Caught; }
};

} // namespace weft
