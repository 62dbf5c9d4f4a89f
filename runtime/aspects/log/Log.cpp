#include "runtime/aspects/log/Log.h"

#include "common/format/Notes.h"
#include "common/values/Render.h"
#include "runtime/aspects/BuiltIn.h"
#include "runtime/capture/SiteValues.h"

namespace weft {
namespace {

using format::Step;

constexpr const char *Keys[] = {"values",    "under",     "to",   "max-text",
                                "max-items", "max-depth", "what", nullptr};

// Deeper calls show their depth as a number, so that a line's length has a bound.
constexpr std::size_t MaxIndentedDepth = 40;

} // namespace

bool Log::start(const weft_aspect &aspect, weft_error *error) {
  return weft_aspect_allow(&aspect, Keys, error) && values_.configure(aspect, error) &&
         output_.open(aspect, error) && threads_.start(aspect, *this, &values_, error);
}

void Log::note(const NoteFields &fields) {
  if (Thread *const thread = threads_.ownRecord())
    thread->note(fields);
}

void Log::Thread::adopt(Log &log) {
  log_ = &log;
  id_ = platform::threadId();
  stack_ = {};
}

void Log::Thread::forked() { id_ = platform::threadId(); }

void Log::Thread::add(std::uint64_t event, Frame *frame) {
  const RuntimeScope scope;
  std::size_t depth = stack_.calls().size();
  const std::span<const Step> steps = stack_.apply({event, 0}, 0);
  for (const Step &step : steps) {
    depth -= !step.opens();
    addStep(step, depth, &step == &steps.back() ? frame : nullptr);
    depth += step.opens();
  }
  // A fiber can bring a call with it from another thread.
  if (steps.empty() && frame && frame->phase == Phase::After)
    addStep({frame->ending == WEFT_THREW ? Step::Throw : Step::Return,
             {.function = format::RawEvent{event}.function()}},
            depth, frame);
  flush();
}

void Log::Thread::note(NoteFields fields) {
  const RuntimeScope scope;
  beginLine(stack_.calls().size());
  format::fitNote(fields);
  format::renderNote(fields, ValueStyle::Text, text_);
  append("\n");
  flush();
}

void Log::Thread::addStep(const Step &step, std::size_t depth, Frame *frame) {
  const char *const name = nameOf(step.call.function).name;
  const bool showsValues = frame && log_->values_.wants(*frame->site);
  beginLine(depth);
  if (step.opens()) {
    append(name);
    append("(");
    if (showsValues)
      addValues(*frame, Moment::Entry);
    append(step.kind == Step::Resume ? ") resumed {\n" : ") {\n");
    return;
  }
  constexpr const char *Endings[] = {"}", "} threw", "} jumped out", "} suspended"};
  append(Endings[step.kind]);
  if (weft_exception event; frame && weft_call_exception(callOf(*frame), &event)) {
    append(" ");
    format::renderException(ExceptionNote(event, log_->values_), ValueStyle::Text, text_);
  }
  if (showsValues && hasResult(*frame, static_cast<weft_ending>(frame->ending)) &&
      !valuesOf(*frame->site).plan.slots(Moment::Return).empty()) {
    append(" = ");
    addValues(*frame, Moment::Return);
  }
  append(" // ");
  append(name);
  append("\n");
}

void Log::Thread::addValues(Frame &frame, Moment moment) {
  const ValueOptions &options = log_->values_;
  if (payload_.resize(options.payloadBytes()))
    renderValues(valuesOf(*frame.site).plan, moment,
                 payload_.span().first(options.capture(frame, moment, payload_.span(), id_)),
                 ValueStyle::Text, text_);
}

void Log::Thread::beginLine(std::size_t depth) {
  appendFormatted(text_, "%7u | %*s", id_, static_cast<int>(2 * std::min(depth, MaxIndentedDepth)),
                  "");
  if (depth > MaxIndentedDepth)
    appendFormatted(text_, "[%zu] ", depth);
}

void Log::Thread::flush() {
  if (!text_.empty())
    log_->output_.write(text_.span());
  text_.clear();
}

bool initLog(weft_aspect *aspect, weft_error *error) {
  Log *const log = create<Log>();
  return log ? log->start(*aspect, error) : weft_fail(error, "out of memory");
}

} // namespace weft
