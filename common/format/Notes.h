// The data of a note, and of an exit by an exception, for the runtime and the reader alike.
//
//   a NoteKind and a byte of flags; for a counter, a double; the line, as a varint;
//   then the name, bases, message, function and file, each a varint length and that many bytes
#pragma once

#include "common/support/Array.h"
#include "common/values/Render.h"

#include <weft/note.hpp>

namespace weft::format {

// Cuts the texts so that the note fits in one event, and returns the room that it then needs.
std::size_t fitNote(NoteFields &note);
// Returns the size.
std::size_t encodeNote(const NoteFields &note, std::uint8_t *out);
// Any bytes are safe. The texts point into them.
NoteFields decodeNote(std::string_view data);

// "thrown", "rethrown", "clean-up", "unwound", "caught", "mark", "counter", "begin" or "end".
std::string_view nameOf(NoteKind kind);

// The rest append valid UTF-8 with no control characters.

// Text: std::runtime_error("full")      Json: {"type": "std::runtime_error", "message": "full"}
void renderException(const NoteFields &note, ValueStyle style, Array<char> &out);
// " at shop.cpp:12", if that is known.
void renderPlace(const NoteFields &note, Array<char> &out);
// Text: [caught] int in main            Json, without braces: "event": "caught", "exception": ...
void renderNote(const NoteFields &note, ValueStyle style, Array<char> &out);

} // namespace weft::format
