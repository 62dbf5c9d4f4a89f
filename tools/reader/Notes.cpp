// What notes say.
#include "common/format/Notes.h"

#include <weft/reader.hpp>

namespace weft::reader {

NoteFields Note::fields() const { return format::decodeNote(data); }

NoteFields Call::exception() const {
  return exit == Exit::Throw ? format::decodeNote(exitData()) : NoteFields();
}

} // namespace weft::reader
