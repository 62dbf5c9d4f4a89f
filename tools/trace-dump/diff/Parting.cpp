#include "tools/trace-dump/diff/Parting.h"

#include "common/format/Notes.h"
#include "tools/trace-dump/LineStream.h"

namespace weft::dump {
namespace {

// How far past a difference to look for the place where two threads agree again.
constexpr std::size_t LookAhead = 100;

// A thread that does not exist has no lines.
class Source {
public:
  Source(Run &run, const reader::Thread *thread, reader::Progress progress = {}) {
    if (thread)
      stream_.emplace(run.query, *thread, /*folds=*/false, std::move(progress));
  }

  const Line *front() { return stream_ ? stream_->front() : nullptr; }

  Line take() {
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only after front() gave a line
    return stream_->take();
  }

  std::vector<Line> takeUpTo(std::size_t count) {
    std::vector<Line> lines;
    while (lines.size() < count && front())
      lines.push_back(take());
    return lines;
  }

private:
  std::optional<LineStream> stream_;
};

// Takes a number, or else all the text up to the next one.
std::string_view takeWord(std::string_view &text) {
  constexpr std::string_view Digits = "0123456789";
  const std::size_t digits = text.find_first_not_of(Digits);
  const std::string_view word = text.substr(0, digits > 0 ? digits : text.find_first_of(Digits));
  text.remove_prefix(word.size());
  return word;
}

std::uint32_t idIn(std::string_view word) {
  std::uint32_t id = 0;
  std::from_chars(word.data(), word.data() + word.size(), id);
  return id;
}

std::vector<Line> takeRange(std::vector<Line> &lines, std::size_t from, std::size_t to) {
  const auto at = [&](std::size_t index) {
    return std::move_iterator(lines.data() + std::min(index, lines.size()));
  };
  return {at(from), at(to)};
}

} // namespace

PartingFinder::PartingFinder(Run &first, Run &second, std::size_t context, bool withValues)
    : first_(first), second_(second), context_(context), withValues_(withValues) {
  const std::vector<reader::Process> &firsts = first.query.trace().processes(),
                                     &seconds = second.query.trace().processes();
  for (std::size_t index = 0; index < std::min(firsts.size(), seconds.size()); ++index)
    pids_.emplace(firsts[index].pid, seconds[index].pid);
}

std::optional<Parting> PartingFinder::find(const ThreadPair &pair) {
  pair_ = pair;
  Parting parting{.sides = {{{pair.first}, {pair.second}}}};
  Source first(first_, pair.first, std::ref(progress_)), second(second_, pair.second);
  for (; first.front() && second.front() && areSame(*first.front(), *second.front());
       ++parting.equalLines) {
    keepAsContext(first.take(), parting);
    second.take();
  }
  if (!first.front() && !second.front())
    return std::nullopt;

  for (const auto &[side, source] :
       {std::pair(&parting.sides[0], &first), {&parting.sides[1], &second}})
    if (side->thread)
      side->ns = source->front() ? source->front()->ns : side->thread->endNs;
  Window firsts = first.takeUpTo(LookAhead + context_),
         seconds = second.takeUpTo(LookAhead + context_);
  splitWhereTheyAgree(firsts, seconds, parting);
  return parting;
}

void PartingFinder::keepAsContext(Line line, Parting &parting) const {
  parting.before.push_back(std::move(line));
  if (parting.before.size() <= context_)
    return;
  if (Line &oldest = parting.before.front(); oldest.kind == Line::Kind::Open)
    parting.open.push_back(std::move(oldest));
  else if (oldest.kind == Line::Kind::Close)
    parting.open.pop_back();
  parting.before.pop_front();
}

// Skips as few lines as it can, of the two together.
void PartingFinder::splitWhereTheyAgree(Window &first, Window &second, Parting &parting) {
  const auto agree = [&](std::size_t one, std::size_t other) {
    return one < first.size() && other < second.size() && areSame(first[one], second[other]);
  };
  for (std::size_t skipped = 1; skipped < LookAhead; ++skipped)
    for (std::size_t one = 0, other = skipped; one <= skipped; ++one, --other)
      if (agree(one, other)) {
        std::size_t equal = 0;
        while (equal < context_ && agree(one + equal, other + equal))
          ++equal;
        parting.sides[0].lines = takeRange(first, 0, one);
        parting.sides[1].lines = takeRange(second, 0, other);
        parting.after = takeRange(first, one, one + equal);
        return;
      }
  parting.sides[0].lines = takeRange(first, 0, context_ + 1);
  parting.sides[1].lines = takeRange(second, 0, context_ + 1);
  parting.isCut = std::max(first.size(), second.size()) > context_ + 1;
}

bool PartingFinder::areSame(const Line &first, const Line &second) {
  if (first.kind != second.kind || first.depth != second.depth || first.exit != second.exit ||
      first.origin != second.origin)
    return false;
  const bool isCall = first.kind != Line::Kind::Note && first.kind != Line::Kind::Gap;
  if (isCall && first_.keys[first.function->index] != second_.keys[second.function->index])
    return false;
  return !first.data || !second.data || haveSameData(first, second);
}

bool PartingFinder::haveSameData(const Line &first, const Line &second) {
  const Line::Data &one = *first.data, &other = *second.data;
  const auto areSameNotes = [&](std::string_view mine, std::string_view theirs) {
    const bool withValues =
        withValues_ && format::decodeNote(mine).hasMessage == format::decodeNote(theirs).hasMessage;
    return areSameButForIds(comparableNote(mine, withValues), comparableNote(theirs, withValues));
  };
  if (first.kind == Line::Kind::Note)
    return areSameNotes(one.entry, other.entry);
  if (first.exit == reader::Exit::Throw && !areSameNotes(one.exit, other.exit))
    return false;
  if (!withValues_)
    return true;
  if (!areSameButForIds(firstValues_.arguments(one.signature, one.entry),
                        secondValues_.arguments(other.signature, other.entry)))
    return false;
  return first.exit != reader::Exit::Return ||
         areSameButForIds(firstValues_.result(one.signature, one.exit),
                          secondValues_.result(other.signature, other.exit));
}

// An empty text was not recorded, and so may have been anything.
bool PartingFinder::areSameButForIds(std::string_view first, std::string_view second) const {
  if (first.empty() || second.empty() || first == second)
    return true;
  while (!first.empty() && !second.empty()) {
    const std::string_view one = takeWord(first), other = takeWord(second);
    if (one != other && !isSameId(one, other))
      return false;
  }
  return first.empty() && second.empty();
}

bool PartingFinder::isSameId(std::string_view first, std::string_view second) const {
  const std::pair<const std::uint32_t, std::uint32_t> ids(idIn(first), idIn(second));
  if (ids.first == 0 || ids.second == 0)
    return false;
  const reader::Process &one = *pair_.first->process, &other = *pair_.second->process;
  const auto [begin, end] = pids_.equal_range(ids.first);
  using Ids = std::remove_const_t<decltype(ids)>;
  return ids == Ids(pair_.first->tid, pair_.second->tid) || ids == Ids(one.pid, other.pid) ||
         ids == Ids(one.parentPid, other.parentPid) || std::find(begin, end, ids) != end;
}

} // namespace weft::dump
