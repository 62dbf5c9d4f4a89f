// One thread's lines, read only as they are asked for.
#pragma once

#include "tools/trace-dump/CallFinder.h"
#include "tools/trace-dump/Lines.h"
#include "tools/trace-dump/Query.h"

namespace weft::dump {

class LineStream {
public:
  LineStream(Query &query, const reader::Thread &thread, bool folds, reader::Progress progress,
             const Found *only = nullptr)
      : lines_(folds), focus_(only ? std::make_unique<Focus>(*only, lines_) : nullptr),
        cursor_(query.trace(), thread, query.selection(),
                focus_ ? *focus_ : static_cast<reader::Visitor &>(lines_), std::move(progress)) {}

  const Line *front() {
    while (!lines_.hasReady() && cursor_.advance()) {
    }
    return lines_.hasReady() ? &lines_.front() : nullptr;
  }
  void pop() { lines_.pop(); }
  Line take() {
    Line line = std::move(lines_.front());
    pop();
    return line;
  }

private:
  Lines lines_;
  std::unique_ptr<Focus> focus_;
  reader::ThreadCursor cursor_;
};

} // namespace weft::dump
