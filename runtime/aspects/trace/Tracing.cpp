#include "runtime/aspects/trace/Tracing.h"

#include "common/pointcut/AspectOptions.h"
#include "runtime/Api.h"
#include "runtime/Lifetime.h"
#include "runtime/advice/Attach.h"
#include "runtime/aspects/Aspects.h"
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/trace/TraceOptions.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/trace/Events.h"
#include "runtime/trace/Notes.h"
#include "runtime/values/ValueEvents.h"

namespace weft {
namespace {

struct State {
  Mutex mutex;
  bool configured = false;
  TraceOptions options;
  Array<char> pointcut; // the latest, with a zero byte
  Slot *advice = nullptr;
};

constinit Immortal<State> state;

void enter(weft_call *call, void * /*unused*/) {
  Frame &frame = frameOf(call);
  if (stateOf(*frame.site).tracesValues())
    recordEntryAndValues(frame);
  else
    recordEntry(frame);
}

void leave(weft_call *call, void * /*unused*/) {
  Frame &frame = frameOf(call);
  const auto ending = static_cast<weft_ending>(frame.ending);
  if (stateOf(*frame.site).tracesValues())
    recordExitAndResult(frame, ending);
  else
    recordExit(frame, ending);
}

bool attachAdvice(const char *pointcut, unsigned flags, Message &error) {
  state->advice = attach({.pointcut = pointcut,
                          .before = enter,
                          .after = leave,
                          .flags = flags,
                          .under = state->options.under,
                          .exception = traceException},
                         {.shortcut = recorder::shortcut(),
                          .reentrant = true,
                          .selected = recorder::describe,
                          .values = &tracedValues(),
                          .note = traceNote},
                         error);
  return state->advice != nullptr;
}

void detachAdvice() {
  if (state->advice)
    detach(*std::exchange(state->advice, nullptr));
}

bool rememberPointcut(const char *pointcut, Message &error) {
  Array<char> copy;
  if (!copy.append({pointcut, std::strlen(pointcut) + 1}))
    return error.fail("out of memory");
  state->pointcut = std::move(copy);
  return true;
}

bool configure(const weft_aspect &aspect, Message &error) {
  TraceOptions options;
  if (weft_error reason;
      !readTraceOptions(aspect, options, &reason) || !tracedValues().configure(aspect, &reason))
    return error.fail("%s", reason.message);
  state->options = options;
  if (!std::exchange(state->configured, true))
    afterEveryFork([] { new (&state->mutex) Mutex; });
  return rememberPointcut(options.pointcut, error);
}

bool configureWith(const char *options, Message &error) {
  const weft_aspect *const aspect = newAspect("trace", options, error);
  return aspect && configure(*aspect, error);
}

bool hasPairs(const char *options) {
  Array<AspectOption> items;
  Message leftToThePointcut;
  return splitOptions(options, items, leftToThePointcut) &&
         std::ranges::any_of(items, [](const AspectOption &item) { return !item.key.empty(); });
}

bool turnOnLocked(const char *pointcut, unsigned flags, Message &error) {
  if ((!state->configured && !configureWith("", error)) ||
      (!recorder::hasStarted() && !recorder::start(state->options.recorder, error)))
    return false;
  const bool wasOn = state->advice != nullptr;
  detachAdvice();
  if (attachAdvice(pointcut ? pointcut : state->pointcut.data(), flags, error))
    return !pointcut || rememberPointcut(pointcut, error);
  if (Message ignored; wasOn)
    attachAdvice(state->pointcut.data(), WEFT_ALLOW_UNMATCHED, ignored);
  return false;
}

} // namespace

bool tracing::configureByDefault(Message &error) {
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  return state->configured || configureWith("", error);
}

bool tracing::turnOn(const char *pointcut, unsigned flags, Message &error) {
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  return turnOnLocked(pointcut, flags, error);
}

bool tracing::turnOnWith(const char *options, Message &error) {
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  if (!hasPairs(options))
    return turnOnLocked(*options ? options : nullptr, 0, error);
  if (!recorder::hasStarted())
    return configureWith(options, error) && turnOnLocked(nullptr, 0, error);
  if (std::strcmp(options, state->options.recorder.options) != 0)
    return error.fail("this process's trace has begun with the options '%s'; give only a pointcut",
                      state->options.recorder.options);
  return turnOnLocked(state->options.pointcut, 0, error);
}

void tracing::turnOff() {
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  detachAdvice();
}

bool tracing::isOn() {
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  return state->advice != nullptr;
}

void tracing::describeStatus(Message &status) {
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  if (state->advice)
    status.add("tracing %s into ", state->pointcut.data());
  else
    status.add("not tracing; ");
  recorder::describeStatus(status);
}

bool initTrace(weft_aspect *aspect, weft_error *error) {
  static constinit bool named;
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  if (std::exchange(named, true) || recorder::hasStarted())
    return weft_fail(error, "a process has one trace; give all its options to one `trace`");
  Message message;
  return (configure(*aspect, message) &&
          (!state->options.startsOn || turnOnLocked(nullptr, WEFT_REPORT_UNMATCHED, message))) ||
         failWith(error, message);
}

} // namespace weft
