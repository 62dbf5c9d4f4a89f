#include "common/pointcut/Matcher.h"

#include "common/pointcut/DeclaredTypes.h"
#include "common/pointcut/LibraryFunctions.h"
#include "common/pointcut/Patterns.h"

#include <bit>

namespace weft {
namespace {

using namespace syntax;

bool isSystem(const FunctionFacts &function) {
  static constexpr const char *Namespaces[] = {"std", "__gnu_\1", "__cxxabiv1", "__pstl"};
  if (!function.is(NameOnly) || function.is(InSystemHeader))
    return function.is(InSystemHeader);
  return std::ranges::any_of(Namespaces, [&](const char *name) {
    return matchesName(name, function.namespaceName, NameEnd::AnyScope);
  });
}

bool hasTag(const char *pattern, std::string_view tags) {
  while (!tags.empty())
    if (matchesText(pattern, takeEntry(tags)))
      return true;
  return false;
}

// `libfoo*` must not match a folder of that name.
bool isBinary(const char *pattern, std::string_view path) {
  return matchesPathEnd(pattern, slice(path, std::strchr(pattern, '/') ? 0 : path.rfind('/') + 1));
}

} // namespace

inline bool PointcutMatcher::Text::mayMatch(const char *source,
                                            const Pointcut::Condition &condition) {
  if (!text.data()) {
    text = source;
    letterPairs = letterPairsOf(text);
  }
  return (condition.letterPairs & ~letterPairs) == 0;
}

inline bool PointcutMatcher::meetsName(const Pointcut::Condition &condition) {
  const FunctionFacts &function = subject_.function;
  const char *pattern = pointcut_.textAt(condition.pattern);
  // The symbol differs from the name in C too, for a function with an asm label.
  const bool named =
      (name_.mayMatch(function.name, condition) && matchesName(pattern, name_.text)) ||
      (condition.mayBeSymbol && *pattern == *function.symbol &&
       std::strcmp(pattern, function.symbol) == 0);
  return named && (condition.parameters == 0 ||
                   matchesParameters(pointcut_.textAt(condition.parameters), function));
}

bool PointcutMatcher::meetsType(const Pointcut::Condition &condition,
                                std::string_view types) const {
  while (!types.empty()) {
    if (matchesName(pointcut_.textAt(condition.pattern), takeEntry(types)))
      return true;
    if (!condition.withDerived)
      break;
  }
  return false;
}

bool PointcutMatcher::has(const Pointcut::Condition &condition) {
  using enum Pointcut::Kind;
  const FunctionFacts &function = subject_.function;
  const char *pattern = pointcut_.textAt(condition.pattern);
  switch (condition.kind) {
  case Name:
    return meetsName(condition);
  case Symbol:
    return matchesName(pattern, function.symbol);
  case Class:
    return classes_.mayMatch(function.classes, condition) && meetsType(condition, classes_.text);
  case Namespace:
    return *function.namespaceName != '\0' &&
           matchesName(pattern, function.namespaceName, NameEnd::AnyScope);
  case Exception:
    return meetsType(condition, subject_.exceptionTypes);
  case File:
    return matchesPathEnd(pattern, function.file);
  case Module:
    return matchesPathEnd(pattern, function.module);
  case Tag:
    return hasTag(pattern, function.tags);
  case Binary:
    return isBinary(pattern, subject_.binary);
  case Is:
    return (function.flags & condition.choice) != 0;
  case Returns:
    return returnsType(pattern, condition.withDerived, function);
  case Takes:
    return takesType(pattern, condition.withDerived, function);
  case Group: {
    const LibraryFunctions *const known = findInLibraries(function);
    return known && known->group == static_cast<LibraryGroup>(condition.choice);
  }
  case System:
    return isSystem(function);
  case Program:
    return subject_.inProgram;
  case All:
    return true;
  case None:
    break;
  }
  return false;
}

bool PointcutMatcher::meets(const Pointcut::Condition &condition) {
  // What is not known is neither so nor not so.
  if (condition.needsDeclaration() && !subject_.function.is(HasDeclaration))
    return false;
  return has(condition) != condition.negated;
}

// Turns most conditions away without a call.
inline bool PointcutMatcher::mayMeet(const Pointcut::Condition &condition) {
  if (condition.negated)
    return true;
  if (condition.kind == Pointcut::Kind::Name)
    return condition.mayBeSymbol || name_.mayMatch(subject_.function.name, condition);
  return condition.kind != Pointcut::Kind::Class ||
         classes_.mayMatch(subject_.function.classes, condition);
}

[[gnu::always_inline]] inline bool PointcutMatcher::meetsAll(const Pointcut::Term &term) {
  const auto conditions = pointcut_.conditionsOf(term);
  for (const Pointcut::Condition &condition : conditions)
    if (!mayMeet(condition))
      return false;
  for (const Pointcut::Condition &condition : conditions)
    if (!meets(condition))
      return false;
  return true;
}

const char *Pointcut::factFor(Kind kind, const Subject &subject) {
  switch (kind) {
  case Kind::Name:
    return subject.function.name;
  case Kind::Symbol:
    return subject.function.symbol;
  case Kind::Class:
    return subject.function.classes;
  case Kind::Namespace:
    return subject.function.namespaceName;
  case Kind::Exception:
    return subject.exceptionTypes;
  case Kind::File:
    return subject.function.file;
  case Kind::Module:
    return subject.function.module;
  case Kind::Tag:
    return subject.function.tags;
  case Kind::Binary:
    return subject.binary;
  default:
    return "";
  }
}

bool Pointcut::decide(const Subject &subject, bool track) const {
  // Linkers scatter a function's texts, so let their cache misses overlap.
  __builtin_prefetch(subject.function.name);
  __builtin_prefetch(subject.function.symbol);
  PointcutMatcher matcher(*this, subject);
  std::uint32_t decider = 0; // like `number`, a term's index plus one
  const auto visit = [&](std::uint32_t number) {
    Term &term = terms_[number - 1];
    // Other threads may be tracking too. The flag only ever turns true and guards nothing else.
    const bool unseen = track && !__atomic_load_n(&term.matched, __ATOMIC_RELAXED);
    if ((number < decider && !unseen) || !matcher.meetsAll(term))
      return;
    if (unseen)
      __atomic_store_n(&term.matched, true, __ATOMIC_RELAXED);
    decider = std::max(decider, number);
  };

  const auto visitKey = [&](std::uint32_t key) {
    for (std::uint32_t number = bucketOf(key); number != 0;
         number = terms_[number - 1].nextInBucket)
      if (terms_[number - 1].key == key)
        visit(number);
  };

  if (!buckets_.empty())
    for (const char *whole : {subject.function.name, subject.function.symbol})
      visitKey(hashOfName(whole));
  for (unsigned kinds = kindsFoundByWord_; kinds != 0; kinds &= kinds - 1)
    hashWordBeginnings(factFor(static_cast<Kind>(std::countr_zero(kinds)), subject), visitKey);
  for (std::size_t index = unhashed_.size(); index-- > 0;)
    visit(unhashed_[index]);
  return decider != 0 && !terms_[decider - 1].excludes;
}

} // namespace weft
