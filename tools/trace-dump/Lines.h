// Turns one thread's calls into the lines of a replay, folding repeats as it goes.
#pragma once

#include <weft/reader.hpp>

#include <deque>
#include <map>

namespace weft::dump {

struct Line {
  enum class Kind : std::uint8_t { Leaf, Open, Close, Note, Gap };

  // A note's bytes are its entry data.
  struct Data {
    const char *signature;
    std::string entry, exit;
    bool operator==(const Data &) const = default;
  };

  const reader::Function *function = nullptr;
  std::unique_ptr<Data> data;
  std::uint64_t ns = 0;
  std::uint64_t durationNs = 0; // of all the calls that were folded into it
  std::uint64_t repeats = 1;
  std::uint32_t depth = 0;
  Kind kind = Kind::Leaf;
  reader::Origin origin = reader::Origin::Called;
  reader::Exit exit = reader::Exit::Return;
  bool estimated = false;
};

// A call is folded into the one before it if the two would print the same lines, times apart. So
// that they can be compared, the latest lines are held back.
class Lines : public reader::Visitor {
public:
  explicit Lines(bool folds) : heldBack_(folds ? 2048 : 2), folds_(folds) {}

  void enter(const reader::Call &call) override;
  void leave(const reader::Call &call) override;
  void note(const reader::Note &note) override;
  void gap(std::uint64_t ns, std::uint32_t depth) override;
  void endThread(const reader::Thread &thread) override;

  bool hasReady() const { return taken_ < ready_; }
  Line &front() { return lines_.front(); }
  void pop() {
    lines_.pop_front();
    ++taken_;
  }

private:
  static constexpr std::uint64_t None = UINT64_MAX;

  // Lines are numbered from the thread's first.
  struct Level {
    std::uint64_t opening = None;
    std::uint64_t lastChild = None;
  };

  void add(Line line);
  std::string takeOwnThrow(const reader::Call &call, std::uint64_t opening);
  std::uint64_t lengthOfSpan(const reader::Note &note);
  void endChild(std::uint64_t first);
  bool fold(std::uint64_t earlier, std::uint64_t later);

  const std::uint64_t heldBack_;
  const bool folds_;
  std::deque<Line> lines_;
  std::vector<Level> levels_{1};
  std::multimap<std::string, std::uint64_t, std::less<>> openSpans_;
  std::uint64_t taken_ = 0, ready_ = 0, end_ = 0;
};

} // namespace weft::dump
