// Reports the terms that never matched, each with the nearest names.
//
//   UnmatchedTerms unmatched(pointcut);    // after matchesAndTracks has seen every function
//   if (unmatched.size() != 0)
//     for (each function) unmatched.consider(subject);
//   for (each index below unmatched.size()) unmatched.describe(index, message);
#pragma once

#include "common/pointcut/Pointcut.h"

namespace weft {

class UnmatchedTerms {
public:
  // One last message counts the terms past this many, which keeps the search linear.
  static constexpr std::size_t MaxDescribed = 10;

  // Whether the process has a function with this symbol, woven or not.
  using IsDefined = bool(const char *symbol);

  // The pointcut must outlive this and gain no terms meanwhile.
  explicit UnmatchedTerms(const Pointcut &pointcut);

  // The number of messages.
  std::size_t size() const { return described_ + (undescribed_ != 0 ? 1 : 0); }
  // Copies what it needs, so the subject may go away.
  void consider(const Subject &subject);
  // Adds, for example: 'shop::Cart::ad' matched nothing; nearest: shop::Cart::add
  void describe(std::size_t index, Message &message, IsDefined *isDefined = nullptr) const;

private:
  struct Candidate {
    std::uint32_t score;
    char text[200];
  };

  // For the names nearest to one condition of a term.
  struct Search {
    std::size_t message;
    const Pointcut::Term *term;
    const Pointcut::Condition *condition;
    std::uint64_t places[256]; // for each character, a bit wherever the sought text has it
    std::uint32_t length;
    std::uint32_t candidateCount;
    Candidate candidates[3];
    bool met;
    bool isInCalls; // some file was compiled with this name in its `calls`
  };

  void addSearch(const Pointcut::Term &term, const Pointcut::Condition &condition);
  void considerCallsOption(const char *terms);
  static std::uint32_t scoreOf(const Search &search, std::string_view text);
  static void offer(Search &search, std::string_view text, std::string_view suffix);
  static void offerAll(Search &search, const Subject &subject);
  void explain(const Search &search, Message &message, IsDefined *isDefined) const;

  const Pointcut &pointcut_;
  Array<Search> searches_;
  std::size_t described_ = 0;
  std::size_t undescribed_ = 0;
  bool sawNameOnly_ = false;
};

} // namespace weft
