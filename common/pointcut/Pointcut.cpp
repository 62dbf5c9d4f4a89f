// What a parsed pointcut can tell about itself, and its index.
#include "common/pointcut/Pointcut.h"

#include "common/pointcut/AspectOptions.h"
#include "common/pointcut/Patterns.h"

#include <bit>

namespace weft {

using namespace syntax;

std::uint32_t Pointcut::depthOf(std::uint32_t key) const {
  return bucketOf(key) == 0 ? 0 : terms_[bucketOf(key) - 1].bucketDepth;
}

// Of its words, the one that the fewest earlier terms have taken. False if it has none.
bool Pointcut::chooseKey(Term &term) {
  const Condition *chosen = nullptr;
  for (const Condition &condition : conditionsOf(term)) {
    if (condition.negated || condition.needsDeclaration())
      continue;
    if (condition.exact && (condition.kind == Kind::Name || condition.kind == Kind::Symbol)) {
      term.key = hashOfPattern(textAt(condition.pattern));
      return true;
    }
    hashPatternWords(textAt(condition.pattern), [&](std::uint32_t key) {
      if (!chosen || depthOf(key) < depthOf(term.key)) {
        chosen = &condition;
        term.key = key;
      }
    });
  }
  if (chosen)
    kindsFoundByWord_ |= 1U << static_cast<unsigned>(chosen->kind);
  return chosen != nullptr;
}

bool Pointcut::indexNewTerms() {
  // Hashing a subject costs about as much as trying this many terms.
  constexpr std::size_t AlwaysTried = 32;
  const bool rebuild = terms_.size() > std::max(AlwaysTried, buckets_.size() / 2);
  if (!unhashed_.reserveMore(terms_.size() - indexedTerms_) ||
      (rebuild && !buckets_.resize(std::bit_ceil(4 * terms_.size()))))
    return false;
  if (rebuild) {
    std::ranges::fill(buckets_, 0);
    unhashed_.clear();
    indexedTerms_ = kindsFoundByWord_ = 0;
  }
  while (indexedTerms_ < terms_.size()) {
    Term &term = terms_[indexedTerms_++];
    const auto number = static_cast<std::uint32_t>(indexedTerms_);
    if (buckets_.empty() || !chooseKey(term)) {
      unhashed_.push(number);
      continue;
    }
    term.bucketDepth = depthOf(term.key) + 1;
    term.nextInBucket = std::exchange(bucketOf(term.key), number);
  }
  return true;
}

std::string_view Pointcut::termNeeding(SourceFact fact) const {
  for (const Term &term : terms_)
    for (const Condition &condition : conditionsOf(term))
      if ((fact == SourceFact::Bases && condition.kind == Kind::Class && condition.withDerived) ||
          (fact == SourceFact::Tags && condition.kind == Kind::Tag) ||
          (fact == SourceFact::File && condition.kind == Kind::File) ||
          (fact == SourceFact::Declaration && condition.needsDeclaration()))
        return textAt(term.text);
  return {};
}

bool Pointcut::mentionsExceptions() const {
  return std::ranges::count(conditions_, Kind::Exception, &Condition::kind) != 0;
}

bool Pointcut::selectsExceptions() const {
  return std::ranges::any_of(terms_, [&](const Term &term) {
    return !term.excludes && std::ranges::any_of(conditionsOf(term), [](const Condition &side) {
      return side.kind == Kind::Exception && !side.negated;
    });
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
