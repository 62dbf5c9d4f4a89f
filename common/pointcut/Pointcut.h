// The one language that selects functions. docs/pointcuts.md describes it.
#pragma once

#include "common/abi/FunctionFacts.h"
#include "common/support/Array.h"
#include "common/support/Message.h"

#include <string_view>

namespace weft {

// What a pointcut is asked about.
struct Subject {
  FunctionFacts function;
  const char *binary = ""; // the path of the executable or library that holds it
  bool inProgram = false;
  // For a throw or a catch, a list: the exception's type, then its bases. `function` is then the
  // function that throws or catches, if that is known.
  const char *exceptionTypes = "";
};

struct PointcutRules {
  // What a list that starts with an exclusion starts from. Null makes such a list an error.
  const char *base = "all";
  // Refuses `program`, `binary:` and `exception:`.
  bool compileTime = false;
  // Refuses a second term, unless it comes from a rules file.
  bool oneTerm = false;
};

// What a symbol alone does not tell.
enum class SourceFact { Bases, Tags, File, Declaration };

class Pointcut {
public:
  static constexpr std::size_t MaxTerms = 200'000;
  static constexpr std::size_t MaxTermBytes = 64 << 10;
  static constexpr std::size_t MaxBytes = 32 << 20; // of all texts and rules files together
  static constexpr std::size_t MaxFiles = 256;
  static constexpr std::size_t MaxFileDepth = 8;

  // Adds terms after those already there, or none if it fails.
  bool parse(std::string_view text, const PointcutRules &rules, Message &error);
  // A pointcut without terms matches nothing.
  bool empty() const { return terms_.empty(); }
  // True if it is just `all`.
  bool isAll() const {
    return terms_.size() == 1 && !terms_[0].excludes && terms_[0].conditionCount == 1 &&
           conditions_[terms_[0].firstCondition].kind == Kind::All;
  }

  // Neither allocates nor locks, and any number of threads may call it.
  bool matches(const Subject &subject) const { return decide(subject, false); }
  // The same, and remembers every term that matched, for UnmatchedTerms.
  bool matchesAndTracks(const Subject &subject) const { return decide(subject, true); }

  // The first term that needs this fact, or nothing.
  std::string_view termNeeding(SourceFact fact) const;
  // Whether some term, or some term that is not an exclusion, has `exception:`.
  bool mentionsExceptions() const;
  bool selectsExceptions() const;
  // A list, with a line end after every entry: the absolute paths of the rules files read.
  std::string_view files() const { return {files_.data(), files_.size()}; }

private:
  friend class PointcutParser;
  friend class PointcutMatcher;
  friend class UnmatchedTerms;

  enum class Kind : std::uint8_t {
    Name,
    Symbol,
    Class,
    Namespace,
    Exception,
    File,
    Module,
    Tag,
    Binary,
    Is,
    Returns,
    Takes,
    Group,
    System,
    Program,
    All,
    None
  };

  // One side of an `&`. Texts are offsets into texts_.
  struct Condition {
    std::uint64_t letterPairs = 0; // see letterPairsOf
    std::uint32_t pattern = 0;
    std::uint32_t parameters = 0; // zero if any will do
    std::uint32_t choice = 0;     // a FunctionFlag for `is:`, a LibraryGroup for `group:`
    Kind kind = Kind::All;
    bool negated = false;
    bool withDerived = false;
    bool exact = false;       // the pattern has no wildcard
    bool mayBeSymbol = false; // and no scope

    bool needsDeclaration() const {
      return kind == Kind::Is || kind == Kind::Returns || kind == Kind::Takes;
    }
  };

  struct Term {
    std::uint32_t firstCondition = 0;
    std::uint32_t conditionCount = 0;
    std::uint32_t text = 0;         // as typed
    std::uint32_t key = 0;          // the hash that it is found by
    std::uint32_t nextInBucket = 0; // an earlier term's index plus one, or zero
    std::uint32_t bucketDepth = 0;  // the length of that chain, with this term
    bool excludes = false;
    bool matched = false; // starts true for a term that is not worth reporting
  };

  const char *textAt(std::uint32_t offset) const { return texts_.data() + offset; }
  std::span<const Condition> conditionsOf(const Term &term) const {
    return {conditions_.data() + term.firstCondition, term.conditionCount};
  }
  // The text, or the list, that conditions of this kind look at.
  static const char *factFor(Kind kind, const Subject &subject);
  std::uint32_t &bucketOf(std::uint32_t key) const { return buckets_[key & (buckets_.size() - 1)]; }
  std::uint32_t depthOf(std::uint32_t key) const;
  bool chooseKey(Term &term);
  bool indexNewTerms();
  bool decide(const Subject &subject, bool track) const;

  Array<Term> terms_;
  Array<Condition> conditions_;
  Array<char> texts_;
  Array<char> files_;
  std::size_t bytesRead_ = 0;

  // A generated list can name thousands of functions, classes or files. A whole name is found by its
  // hash, and another term by that of one of its words. Those with neither are tried one by one.
  Array<std::uint32_t> buckets_;
  Array<std::uint32_t> unhashed_;
  std::size_t indexedTerms_ = 0;
  unsigned kindsFoundByWord_ = 0; // a bit for each
};

// Appends a term that selects this function and no other, not even an overload.
void appendTermFor(const FunctionFacts &function, Array<char> &out);

} // namespace weft
