// How values are encoded. The signature gives their order and types, so a payload names neither.
//
//   payload    a value for each slot; after a Tag::Value if the frame holds only its address
//   scalar     its bytes, lowest first; a bit-field is widened to its type
//   this       the pointer; with a vtable, then a varint: the distance from the complete object
//   any other  a Tag, and after Tag::Value:
//     text       a Count of bytes, and the bytes
//     list       a Count of elements, and their values
//     struct     a Count of fields, and their values
//     variant    a Count that is the alternative's index, and its value
//     holder     the value that a reference, wrapper, optional or smart pointer holds
#pragma once

#include <cstdint>

namespace weft::payload {

enum class Tag : std::uint8_t {
  Value,
  Null,
  Unreadable, // the address follows, in 8 bytes
  Omitted,
  Formatted, // a text follows
  Empty,
  ListPart, // as Value, and after the list a varint: how many more elements it had
};

// Twice the number, plus one if there was more.
using Count = std::uint16_t;
constexpr std::uint32_t MaxCount = 0x7fff;

} // namespace weft::payload
