// What a parsed pointcut can tell about itself, and its index.
#include "common/pointcut/Pointcut.h"

#include "common/pointcut/AspectOptions.h"
#include "common/pointcut/Patterns.h"

namespace weft {

using namespace syntax;

bool Pointcut::indexNewTerms() {
  // Hashing a subject costs about as much as trying this many terms.
  constexpr std::size_t AlwaysTried = 32;
  const bool rebuild = terms_.size() > std::max(AlwaysTried, buckets_.size());
  if (!unhashed_.reserveMore(terms_.size() - indexedTerms_) ||
      (rebuild && !buckets_.resize(2 * terms_.size() + 1)))
    return false;
  if (rebuild) {
    std::ranges::fill(buckets_, 0);
    unhashed_.clear();
    indexedTerms_ = 0;
  }
  while (indexedTerms_ < terms_.size()) {
    Term &term = terms_[indexedTerms_++];
    const auto number = static_cast<std::uint32_t>(indexedTerms_);
    const Condition &first = conditions_[term.firstCondition];
    if (buckets_.empty() || !first.exact ||
        (first.kind != Kind::Name && first.kind != Kind::Symbol))
      unhashed_.push(number);
    else
      term.nextInBucket =
          std::exchange(buckets_[hashOfPattern(textAt(first.pattern)) % buckets_.size()], number);
  }
  return true;
}

std::string_view Pointcut::termNeeding(SourceFact fact) const {
  for (const Term &term : terms_)
    for (const Condition &condition : conditionsOf(term))
      if ((fact == SourceFact::Bases && condition.kind == Kind::Class && condition.withDerived) ||
          (fact == SourceFact::Tags && condition.kind == Kind::Tag) ||
          (fact == SourceFact::File && condition.kind == Kind::File))
        return textAt(term.text);
  return {};
}

bool Pointcut::mentionsExceptions() const {
  return std::ranges::count(conditions_, Kind::Exception, &Condition::kind) != 0;
}

bool Pointcut::selectsExceptions() const {
  return std::ranges::any_of(terms_, [&](const Term &term) {
    return !term.excludes &&
           std::ranges::count(conditionsOf(term), Kind::Exception, &Condition::kind) != 0;
  });
}

void appendTermFor(const FunctionFacts &function, Array<char> &out) {
  // A symbol may start with a mark that tells LLVM to take it as it is.
  const std::string_view symbol = function.symbol + (*function.symbol == '\1' ? 1 : 0);
  if (symbol == "all" || symbol == "none" || symbol == "system" || symbol == "program" ||
      symbol == "operator")
    out.append(std::string_view("::"));
  // Only an asm label can hold other characters, and a name pattern cannot spell them.
  for (const char character : symbol)
    out.push(isWordCharacter(character) || character == '.' ? character : '*');
  if (function.is(LocalSymbol) && *function.file != '\0') {
    out.append(std::string_view("&file:"));
    appendQuoted(function.file, out);
  }
}

} // namespace weft
