#include "common/pointcut/UnmatchedTerms.h"

#include "common/pointcut/Matcher.h"
#include "common/pointcut/Patterns.h"

#include <cstdio>

namespace weft {
namespace {

using namespace syntax;

constexpr std::size_t MaxConditionsSearched = 4;
constexpr std::uint32_t ScorePerEdit = 8;

unsigned char folded(char character) {
  return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

} // namespace

UnmatchedTerms::UnmatchedTerms(const Pointcut &pointcut) : pointcut_(pointcut) {
  for (const Pointcut::Term &term : pointcut.terms_) {
    if (__atomic_load_n(&term.matched, __ATOMIC_RELAXED))
      continue;
    const std::size_t count = std::min<std::size_t>(term.conditionCount, MaxConditionsSearched);
    if (described_ == MaxDescribed || !searches_.reserveMore(count)) {
      ++undescribed_;
      continue;
    }
    for (const Pointcut::Condition &condition : pointcut.conditionsOf(term).first(count))
      addSearch(term, condition);
    ++described_;
  }
}

void UnmatchedTerms::addSearch(const Pointcut::Term &term, const Pointcut::Condition &condition) {
  // Filled in place, since a Search is large for a thread with a small stack.
  searches_.resize(searches_.size() + 1);
  Search &search = searches_.back();
  std::memset(&search, 0, sizeof search);
  search.message = described_;
  search.term = &term;
  search.condition = &condition;
  for (const char *at = pointcut_.textAt(condition.pattern);
       *(at = skipPatternArguments(at)) != '\0' && search.length < 64; ++at)
    if (*at != AnyText && *at != '*')
      search.places[folded(*at)] |= std::uint64_t{1} << search.length++;
}

// Lower is nearer. Counts the fewest edits that turn the sought text into some part of this one, with
// Myers's bit-vector algorithm, and adds a little for a difference in length.
std::uint32_t UnmatchedTerms::scoreOf(const Search &search, std::string_view text) {
  const std::uint64_t lastRow = std::uint64_t{1} << (search.length - 1);
  std::uint64_t rises = ~std::uint64_t{0};
  std::uint64_t falls = 0;
  std::uint32_t edits = search.length;
  std::uint32_t fewest = edits;
  std::uint32_t length = 0;
  for (std::size_t at = 0; at < text.size(); ++at, ++length) {
    at = text[at] == '<' ? skipTemplateArguments(text, at) : at;
    if (at == text.size())
      break;
    const std::uint64_t equal = search.places[folded(text[at])] | falls;
    const std::uint64_t sameDiagonal = (((equal & rises) + rises) ^ rises) | equal;
    const std::uint64_t risesAcross = falls | ~(sameDiagonal | rises);
    const std::uint64_t fallsAcross = rises & sameDiagonal;
    edits += (risesAcross & lastRow) != 0 ? 1 : 0;
    edits -= (fallsAcross & lastRow) != 0 ? 1 : 0;
    fewest = std::min(fewest, edits);
    rises = (fallsAcross << 1) | ~(sameDiagonal | (risesAcross << 1));
    falls = (risesAcross << 1) & sameDiagonal;
  }
  const std::uint32_t difference =
      std::max(length, search.length) - std::min(length, search.length);
  return fewest * ScorePerEdit + std::min(difference, ScorePerEdit - 1);
}

void UnmatchedTerms::offer(Search &search, std::string_view text, std::string_view suffix) {
  constexpr std::uint32_t Most = std::extent_v<decltype(Search::candidates)>;
  if (text.empty() || search.length == 0)
    return;
  Candidate candidate;
  candidate.score = scoreOf(search, text);
  const std::span<Candidate> kept(search.candidates, search.candidateCount);
  if (kept.size() == Most && candidate.score >= kept.back().score)
    return;
  constexpr std::size_t Room = sizeof candidate.text - sizeof "...";
  const std::size_t length = std::snprintf(
      candidate.text, Room + 1, "%.*s%.*s", static_cast<int>(text.size()), text.data(),
      static_cast<int>(suffix.size()), suffix.empty() ? "" : suffix.data());
  if (length > Room)
    std::memcpy(candidate.text + Room, "...", sizeof "...");
  for (const Candidate &other : kept)
    if (std::strcmp(other.text, candidate.text) == 0)
      return;

  search.candidateCount = std::min(search.candidateCount + 1, Most);
  std::size_t place = search.candidateCount - 1;
  for (; place > 0 && search.candidates[place - 1].score > candidate.score; --place)
    search.candidates[place] = search.candidates[place - 1];
  search.candidates[place] = candidate;
}

void UnmatchedTerms::offerAll(Search &search, const Subject &subject) {
  using enum Pointcut::Kind;
  const FunctionFacts &function = subject.function;
  const auto offerList = [&](std::string_view list, bool all) {
    do
      offer(search, takeEntry(list));
    while (all && !list.empty());
  };
  switch (search.condition->kind) {
  case Name:
    return offer(search, function.name,
                 search.condition->parameters != 0 ? function.parameters : "");
  case Symbol:
    return offer(search, function.symbol);
  case Class:
    return offerList(function.classes, search.condition->withDerived);
  case Namespace:
    return offer(search, function.namespaceName);
  case Exception:
    return offerList(subject.exceptionTypes, true);
  case File:
    return offer(search, function.file);
  case Module:
    return offer(search, function.module);
  case Tag:
    return offerList(function.tags, true);
  case Binary:
    return offer(search, subject.binary);
  default:
    return;
  }
}

void UnmatchedTerms::consider(const Subject &subject) {
  PointcutMatcher matcher(pointcut_, subject);
  sawNameOnly_ |= subject.function.is(NameOnly);
  for (Search &search : searches_) {
    search.met = search.met || matcher.meets(*search.condition);
    if (!search.met)
      offerAll(search, subject);
  }
}

void UnmatchedTerms::explain(const Search &search, Message &message) const {
  using enum Pointcut::Kind;
  const Pointcut::Condition &condition = *search.condition;
  for (std::size_t index = 0; index < search.candidateCount; ++index)
    if (search.candidates[index].score < search.candidates[0].score + 2 * ScorePerEdit)
      message.addText(index == 0 ? "; nearest: " : ", ").addText(search.candidates[index].text);
  if (sawNameOnly_ && (condition.kind == Tag || condition.kind == File ||
                       (condition.kind == Class && condition.withDerived)))
    message.addText("; some code has no source facts, so rebuild it with -fplugin= as well");
}

void UnmatchedTerms::describe(std::size_t index, Message &message) const {
  if (index >= described_) {
    message.add("%zu more %s matched nothing", undescribed_, undescribed_ == 1 ? "term" : "terms");
    return;
  }
  const Search *search = std::ranges::find(searches_, index, &Search::message);
  addQuoted(message, pointcut_.textAt(search->term->text));
  message.addText(" matched nothing");
  const bool hasParts = search->term->conditionCount > 1;
  for (; search != searches_.end() && search->message == index; ++search)
    if (!search->met)
      return explain(*search, message);
  if (hasParts)
    message.addText("; no function meets every side of its '&'");
}

} // namespace weft
