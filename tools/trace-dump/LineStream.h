// One thread's lines, read only as they are asked for.
#pragma once

#include "tools/trace-dump/Lines.h"
#include "tools/trace-dump/Query.h"

namespace weft::dump {

class LineStream {
public:
  LineStream(Query &query, const reader::Thread &thread, bool folds)
      : lines_(folds), cursor_(query.trace(), thread, query.selection(), lines_) {}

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
  reader::ThreadCursor cursor_;
};

} // namespace weft::dump
