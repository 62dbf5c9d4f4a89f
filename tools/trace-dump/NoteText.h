// Exceptions, marks, counters and spans as text that is safe for a terminal, or as JSON.
#pragma once

#include "common/format/Notes.h"

#include <new>

namespace weft::dump {

// Each text is valid until the next is asked for. common/format/Notes.h shows their forms.
class NoteText {
public:
  explicit NoteText(ValueStyle style) : style_(style) {}

  std::string_view event(const NoteFields &note) {
    format::renderNote(note, style_, cleared());
    return text();
  }

  // With its place, if the note has one.
  std::string_view exception(const NoteFields &note) {
    format::renderException(note, style_, cleared());
    if (style_ == ValueStyle::Text)
      format::renderPlace(note, text_);
    return text();
  }

private:
  Array<char> &cleared() {
    text_.clear();
    return text_;
  }

  std::string_view text() const {
    if (text_.failed())
      throw std::bad_alloc();
    return {text_.data(), text_.size()};
  }

  ValueStyle style_;
  Array<char> text_;
};

} // namespace weft::dump
