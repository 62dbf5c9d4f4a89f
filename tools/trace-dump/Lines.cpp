#include "tools/trace-dump/Lines.h"

#include "common/format/Notes.h"

#include <algorithm>

namespace weft::dump {
namespace {

std::unique_ptr<Line::Data> dataOf(const char *signature, std::string_view entry,
                                   std::string_view exit) {
  if (entry.empty() && exit.empty())
    return nullptr;
  return std::make_unique<Line::Data>(Line::Data{signature, std::string(entry), std::string(exit)});
}

bool looksTheSame(const Line &one, const Line &other) {
  return one.function == other.function && one.kind == other.kind && one.exit == other.exit &&
         one.origin == other.origin &&
         (one.data && other.data ? *one.data == *other.data : one.data == other.data);
}

} // namespace

void Lines::enter(const reader::Call &call) {
  levels_.push_back({.opening = end_});
  add({.function = call.function,
       .data = dataOf(call.signature(), call.entryData(), {}),
       .ns = call.startNs,
       .depth = call.depth,
       .kind = Line::Kind::Open,
       .origin = call.origin});
}

void Lines::leave(const reader::Call &call) {
  const std::uint64_t opening = levels_.back().opening;
  levels_.pop_back();
  const std::string thrown = takeOwnThrow(call, opening);
  const std::string_view exitData = thrown.empty() ? call.exitData() : thrown;
  const bool isLeaf = opening + 1 == end_ && lines_.back().kind == Line::Kind::Open;
  if (!isLeaf)
    add({.function = call.function, .ns = call.endNs, .depth = call.depth});
  Line &line = lines_.back();
  line.kind = isLeaf ? Line::Kind::Leaf : Line::Kind::Close;
  line.durationNs = call.wholeNs();
  line.exit = call.exit;
  line.estimated = call.estimated;
  if (!exitData.empty())
    line.data = dataOf(call.signature(), isLeaf ? call.entryData() : std::string_view(), exitData);
  endChild(opening);
}

void Lines::note(const reader::Note &note) {
  add({.function = note.function,
       .data = dataOf(nullptr, note.data, {}),
       .ns = note.ns,
       .durationNs = lengthOfSpan(note),
       .depth = note.depth,
       .kind = Line::Kind::Note});
  endChild(end_ - 1);
}

void Lines::gap(std::uint64_t ns, std::uint32_t depth) {
  add({.ns = ns, .depth = depth, .kind = Line::Kind::Gap});
  levels_.back().lastChild = None;
}

void Lines::endThread(const reader::Thread & /*thread*/) { ready_ = end_; }

void Lines::add(Line line) {
  lines_.push_back(std::move(line));
  if (++end_ > ready_ + heldBack_)
    ++ready_;
}

// A call that does nothing but throw needs only one line.
std::string Lines::takeOwnThrow(const reader::Call &call, std::uint64_t opening) {
  if (call.exit != reader::Exit::Throw || opening + 2 != end_ || opening < ready_)
    return {};
  Line &last = lines_.back();
  if (last.kind != Line::Kind::Note || last.repeats != 1 || !last.data)
    return {};
  const NoteFields note = format::decodeNote(last.data->entry);
  if (note.kind != NoteKind::Thrown || note.function != call.function->name)
    return {};
  std::string thrown = std::move(last.data->entry);
  lines_.pop_back();
  --end_;
  return thrown;
}

// Zero unless the note ends a span whose beginning was seen.
std::uint64_t Lines::lengthOfSpan(const reader::Note &note) {
  const NoteFields fields = note.fields();
  if (fields.kind == NoteKind::SpanBegin)
    openSpans_.emplace(fields.name, note.ns);
  if (fields.kind != NoteKind::SpanEnd)
    return 0;
  const auto after = openSpans_.upper_bound(fields.name);
  if (after == openSpans_.begin() || std::prev(after)->first != fields.name)
    return 0;
  return note.ns - openSpans_.extract(std::prev(after)).mapped();
}

void Lines::endChild(std::uint64_t first) {
  std::uint64_t &lastChild = levels_.back().lastChild;
  if (!folds_ || lastChild == None || !fold(lastChild, first))
    lastChild = first;
}

bool Lines::fold(std::uint64_t earlier, std::uint64_t later) {
  if (earlier < ready_ || later - earlier != end_ - later)
    return false;
  const auto size = static_cast<std::ptrdiff_t>(end_ - later);
  const auto repeat = lines_.end() - size, first = repeat - size;
  if (!looksTheSame(*first, *repeat) ||
      !std::equal(first + 1, repeat, repeat + 1, [](const Line &one, const Line &other) {
        return one.repeats == other.repeats && looksTheSame(one, other);
      }))
    return false;
  ++first->repeats;
  for (auto kept = first, folded = repeat; kept != repeat; ++kept, ++folded) {
    kept->durationNs += folded->durationNs;
    kept->estimated |= folded->estimated;
  }
  for (; end_ > later; --end_)
    lines_.pop_back();
  return true;
}

} // namespace weft::dump
