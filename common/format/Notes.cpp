#include "common/format/Notes.h"

#include "common/format/RawEvent.h"
#include "common/support/Varint.h"

namespace weft::format {
namespace {

constexpr int HasMessage = 1, IsCut = 2;

constexpr std::array Texts = {&NoteFields::name, &NoteFields::bases, &NoteFields::message,
                              &NoteFields::function, &NoteFields::file};

// Everything but the bytes of the texts.
constexpr std::size_t FixedBytes = 2 + sizeof(double) + MaxVarintBytes + 2 * Texts.size();
constexpr std::size_t MaxNameBytes = 1024;

bool cut(std::string_view &text, std::size_t most) {
  const bool isLonger = text.size() > most;
  text = {text.data(), std::min(text.size(), most)};
  return isLonger;
}

void add(std::string_view text, Array<char> &out) { out.append(text); }

void addName(std::string_view text, ValueStyle style, Array<char> &out, bool isCut = false) {
  renderLeaf({.kind = Leaf::Kind::Formatted, .isCut = isCut, .text = text}, style, out);
}

void addLine(const NoteFields &note, Array<char> &out) {
  renderLeaf({.kind = Leaf::Kind::Integer, .magnitude = note.line}, ValueStyle::Text, out);
}

void addExceptionEvent(const NoteFields &note, ValueStyle style, Array<char> &out) {
  const bool isJson = style == ValueStyle::Json;
  renderException(note, style, out);
  if (!note.function.empty()) {
    add(isJson ? ", \"function\": " : " in ", out);
    addName(note.function, style, out);
  }
  if (!isJson)
    return renderPlace(note, out);
  if (!note.file.empty()) {
    add(", \"file\": ", out);
    addName(note.file, style, out);
    add(", \"line\": ", out);
    addLine(note, out);
  }
}

} // namespace

std::size_t fitNote(NoteFields &note) {
  note.isCut |= cut(note.name, MaxNameBytes) && !note.isException();
  if (cut(note.bases, MaxNameBytes))
    cut(note.bases, note.bases.rfind('\n') + 1);
  cut(note.function, MaxNameBytes);
  cut(note.file, MaxNameBytes);
  const std::size_t others =
      FixedBytes + note.name.size() + note.bases.size() + note.function.size() + note.file.size();
  note.isCut |= cut(note.message, MaxPayloadBytes - others);
  return others + note.message.size();
}

std::size_t encodeNote(const NoteFields &note, std::uint8_t *out) {
  std::uint8_t *next = out;
  *next++ = static_cast<std::uint8_t>(note.kind);
  *next++ = (note.hasMessage ? HasMessage : 0) | (note.isCut ? IsCut : 0);
  if (note.kind == NoteKind::Counter)
    next = std::ranges::copy(bytesOf(note.value), next).out;
  next = writeVarint(next, note.line);
  for (const auto text : Texts)
    next = std::ranges::copy(note.*text, writeVarint(next, (note.*text).size())).out;
  return next - out;
}

NoteFields decodeNote(std::string_view data) {
  const auto *next = reinterpret_cast<const std::uint8_t *>(data.data());
  const std::uint8_t *const end = next + data.size();
  if (data.size() < 2 || next[0] > static_cast<std::uint8_t>(NoteKind::SpanEnd))
    return {};
  NoteFields note{.kind = static_cast<NoteKind>(next[0]),
                  .hasMessage = (next[1] & HasMessage) != 0,
                  .isCut = (next[1] & IsCut) != 0};
  next += 2;
  if (note.kind == NoteKind::Counter) {
    if (data.size() < 2 + sizeof note.value)
      return {};
    std::memcpy(&note.value, next, sizeof note.value);
    next += sizeof note.value;
  }
  std::uint64_t number = 0;
  if (!readVarint(next, end, number))
    return {};
  note.line = static_cast<std::uint32_t>(number);
  for (const auto text : Texts) {
    if (!readVarint(next, end, number) || number > static_cast<std::uint64_t>(end - next))
      return {};
    note.*text = {reinterpret_cast<const char *>(next), static_cast<std::size_t>(number)};
    next += number;
  }
  return note;
}

std::string_view nameOf(NoteKind kind) {
  static constexpr std::string_view Names[] = {"unknown", "thrown", "rethrown", "clean-up",
                                               "unwound", "caught", "mark",     "counter",
                                               "begin",   "end"};
  return Names[static_cast<std::size_t>(kind)];
}

void renderException(const NoteFields &note, ValueStyle style, Array<char> &out) {
  const bool isJson = style == ValueStyle::Json;
  add(isJson ? "{\"type\": " : "", out);
  addName(note.name, style, out);
  if (note.hasMessage) {
    add(isJson ? ", \"message\": " : "(", out);
    renderLeaf({.kind = Leaf::Kind::Text, .isCut = note.isCut, .text = note.message}, style, out);
    add(isJson ? "" : ")", out);
  }
  add(isJson ? "}" : "", out);
}

void renderPlace(const NoteFields &note, Array<char> &out) {
  if (note.file.empty())
    return;
  std::string_view file = note.file;
  file.remove_prefix(file.rfind('/') + 1);
  add(" at ", out);
  addName(file, ValueStyle::Text, out);
  add(":", out);
  addLine(note, out);
}

void renderNote(const NoteFields &note, ValueStyle style, Array<char> &out) {
  const bool isJson = style == ValueStyle::Json;
  add(isJson ? "\"event\": \"" : "[", out);
  add(nameOf(note.kind), out);
  add(!isJson ? "] " : note.isException() ? "\", \"exception\": " : "\", \"text\": ", out);
  if (note.isException())
    return addExceptionEvent(note, style, out);
  addName(note.name, style, out, note.isCut);
  if (note.kind == NoteKind::Counter) {
    add(isJson ? ", \"value\": " : " = ", out);
    renderLeaf({.kind = Leaf::Kind::Float, .real = note.value, .precision = 53}, style, out);
  }
}

} // namespace weft::format
