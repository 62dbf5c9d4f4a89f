#include "common/pointcut/UnmatchedTerms.h"

#include "common/pointcut/Matcher.h"
#include "common/pointcut/Patterns.h"

#include <cstdio>

namespace weft {
namespace {

using namespace syntax;

constexpr std::size_t MaxConditionsSearched = 4;
constexpr std::uint32_t ScorePerEdit = 32;
// What tells names with the same number of edits apart, and adds up to less than one more.
constexpr std::uint32_t ScoreForOtherEnd = 16, ScoreForPartOfWord = 8, MostScoreForLength = 7;

unsigned char folded(char character) {
  return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

// Long template arguments would bury the name.
void addShortened(std::string_view text, Message &out) {
  constexpr std::size_t LongestShown = 24;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = std::max(at + 1, skipTemplateArguments(text, at));
    out.addText(end - at > LongestShown ? "<...>" : slice(text, at, end));
  }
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
// Myers's bit-vector algorithm. Among equals, one that only adds a scope or a folder comes first.
std::uint32_t UnmatchedTerms::scoreOf(const Search &search, std::string_view text) {
  const std::uint64_t lastRow = std::uint64_t{1} << (search.length - 1);
  std::uint64_t rises = ~std::uint64_t{0};
  std::uint64_t falls = 0;
  std::uint32_t edits = search.length;
  std::uint32_t fewest = edits;
  std::uint32_t length = 0;
  std::uint64_t wordStarts = 1; // bit N: the last N characters start a word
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
    wordStarts = wordStarts << 1 | (isWordCharacter(text[at]) ? 0 : 1);
  }
  const std::uint32_t difference =
      std::max(length, search.length) - std::min(length, search.length);
  return fewest * ScorePerEdit + (edits == fewest ? 0 : ScoreForOtherEnd) +
         (wordStarts >> 1 & lastRow ? 0 : ScoreForPartOfWord) +
         std::min(difference, MostScoreForLength);
}

void UnmatchedTerms::offer(Search &search, std::string_view text, std::string_view suffix) {
  constexpr std::uint32_t Most = std::extent_v<decltype(Search::candidates)>;
  // A function's lambdas would crowd out other functions.
  if (text.empty() || search.length == 0 ||
      (search.places['{'] == 0 && text.find("{lambda") != NotFound))
    return;
  Candidate candidate;
  candidate.score = scoreOf(search, text);
  const std::span<Candidate> kept(search.candidates, search.candidateCount);
  // With more than a third of it changed, a name is no longer the one that was meant.
  if (candidate.score / ScorePerEdit > (search.length + 2) / 3 ||
      (kept.size() == Most && candidate.score >= kept.back().score))
    return;
  Message shown;
  addShortened(text, shown);
  addShortened(suffix, shown);
  constexpr std::size_t Room = sizeof candidate.text - sizeof "...";
  const std::size_t length = std::snprintf(candidate.text, Room + 1, "%s", shown.text());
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
  const Pointcut::Condition &condition = *search.condition;
  std::string_view list = Pointcut::factFor(condition.kind, subject);
  do
    offer(search, takeEntry(list), condition.parameters != 0 ? subject.function.parameters : "");
  while (!list.empty() && (condition.kind != Pointcut::Kind::Class || condition.withDerived));
}

void UnmatchedTerms::considerCallsOption(const char *terms) {
  Pointcut calls;
  if (Message unused; !calls.parse(terms, {}, unused))
    return;
  for (Search &search : searches_) {
    const char *name = pointcut_.textAt(search.condition->pattern);
    search.isInCalls |= calls.matches({{.symbol = name, .name = name, .flags = InSystemHeader}});
  }
}

void UnmatchedTerms::consider(const Subject &subject) {
  if (subject.function.is(UnwovenCopy)) {
    if (subject.function.is(CallJoinPoint))
      considerCallsOption(subject.function.signature);
    return;
  }
  PointcutMatcher matcher(pointcut_, subject);
  sawNameOnly_ |= subject.function.is(NameOnly);
  for (Search &search : searches_) {
    search.met = search.met || matcher.meets(*search.condition);
    if (!search.met && !search.condition->negated)
      offerAll(search, subject);
  }
}

void UnmatchedTerms::explain(const Search &search, Message &message, IsDefined *isDefined) const {
  using enum Pointcut::Kind;
  const Pointcut::Condition &condition = *search.condition;
  const char *name = pointcut_.textAt(condition.pattern);
  if (isDefined && (condition.kind == Name || condition.kind == Symbol) && condition.mayBeSymbol &&
      isDefined(name)) {
    if (search.isInCalls)
      message.addText("; it is not woven, and woven code makes no call to it that could be hooked");
    else
      message.add("; it is not woven, so to hook the calls to it, build with --weft-calls=%s",
                  name);
    return;
  }
  if (condition.kind == Group && !condition.negated)
    message.addText("; to hook the calls to a library, give that group to --weft-calls");
  for (std::size_t index = 0; index < search.candidateCount; ++index)
    if (search.candidates[index].score < search.candidates[0].score + 2 * ScorePerEdit)
      message.addText(index == 0 ? "; nearest: " : ", ").addText(search.candidates[index].text);
  if (sawNameOnly_ &&
      (condition.kind == Tag || condition.kind == File || condition.needsDeclaration() ||
       (condition.kind == Class && condition.withDerived)))
    message.addText("; some code has no source facts, so rebuild it with -fplugin= as well");
}

void UnmatchedTerms::describe(std::size_t index, Message &message, IsDefined *isDefined) const {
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
      return explain(*search, message, isDefined);
  if (hasParts)
    message.addText("; no function meets every side of its '&'");
}

} // namespace weft
