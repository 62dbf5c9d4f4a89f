// The `log` aspect: a line for each entry and exit, written as it happens.
#pragma once

#include "common/format/ShadowStack.h"
#include "runtime/aspects/CallFollower.h"
#include "runtime/aspects/Output.h"
#include "runtime/capture/ValueOptions.h"

namespace weft {

class Log {
public:
  bool start(const weft_aspect &aspect, weft_error *error);

  // Writes a line inside this thread's innermost call.
  void note(const NoteFields &fields);

private:
  class Thread {
  public:
    void adopt(Log &log);
    void forked();
    void add(std::uint64_t event, Frame *frame);
    void note(NoteFields fields);

  private:
    void addStep(const format::Step &step, std::size_t depth, Frame *frame);
    void addValues(Frame &frame, Moment moment);
    void beginLine(std::size_t depth);
    void append(std::string_view text) { text_.append(text); }
    void flush();

    Log *log_ = nullptr;
    std::uint32_t id_ = 0;
    format::ShadowStack stack_;
    Array<char> text_;
    Array<std::uint8_t> payload_;
  };

  Output output_;
  ValueOptions values_;
  CallFollower<Thread, Log> threads_;
};

} // namespace weft
