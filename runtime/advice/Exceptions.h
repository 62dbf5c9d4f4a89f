// Turns what the exception hooks are told into events for advice, and events into notes.
//
// Nothing is remembered from one step to the next: unwoven code may throw or catch at any time, so
// each event reads the exception anew.
#pragma once

#include "runtime/capture/Abi.h"
#include "runtime/core/Frame.h"

#include <unwind.h>
#include <weft/note.hpp>

namespace weft {

class ValueOptions;

// Tells the advice that selects this step of an exception. With a plan, only the advice in it.
void announceException(weft_exception_step step, abi::Thrown thrown, const Site &site,
                       const char *file, std::uint32_t line, const Plan *plan = nullptr);

// Runs `leave`, for a frame that this exception unwinds, after telling the frame's advice.
void unwind(Frame &frame, const _Unwind_Exception &exception, void (*leave)(Frame &, weft_ending));

// While `leave` runs. False if the frame's function is not known.
bool describeUnwinding(const Frame &frame, weft_exception &event);

// An event, with its message if the aspect's values= selects it.
class ExceptionNote : public NoteFields {
public:
  ExceptionNote(const weft_exception &event, const ValueOptions &values);
  ExceptionNote(const ExceptionNote &) = delete;
  ExceptionNote &operator=(const ExceptionNote &) = delete;

private:
  void readMessage(const weft_exception &event, const ValueOptions &values);

  char thrownText_[257];
};

} // namespace weft
