#include "runtime/aspects/trace/Tracing.h"

#include "runtime/advice/Listeners.h"
#include "runtime/aspects/Aspects.h"
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/trace/TraceOptions.h"
#include "runtime/record/Dropping.h"
#include "runtime/record/Events.h"
#include "runtime/record/NoteEvents.h"
#include "runtime/record/Timing.h"
#include "runtime/record/UnderEvents.h"
#include "runtime/record/ValueEvents.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

void repairState();

struct State {
  Mutex mutex{repairState};
  TraceOptions *fromWeft = nullptr; // or the defaults
  TraceOptions *begun = nullptr;    // those that opened the file
  TraceOptions *latest = nullptr;
  Array<TraceOptions *> known; // for reuse, as none is ever freed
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

// In a forked child, whose parent was turning tracing on or off.
void repairState() {
  abandon(state->known);
  state->advice = nullptr;
  for (Slot *slot : slotsEverUsed())
    if (slot->since != Detached && slot->spec.before == enter)
      state->advice = slot;
}

void selected(const Binary &binary, std::span<const Site *const> sites) {
  // Earlier options may have asked for values.
  for (const Site *site : sites)
    if (stateOf(*site).tracesValues())
      stateOf(*site).valueUsers.fetch_and(~SiteState::TraceBit);
  if (const Pointcut *const slowIn = traceTiming.slowIn)
    for (const Site *site : sites)
      slowIn->matchesAndTracks(binary.subjectOf(*site));
  dropping::keepDropped(sites);
  recorder::describe(binary, sites);
}

weft_advice_spec specFor(const TraceOptions &options, unsigned flags) {
  return {.pointcut = options.pointcut,
          .before = enter,
          .after = leave,
          .flags = flags | WEFT_REENTRANT,
          .under = options.under,
          .exception = traceException,
          .note = [](const weft_note *note, void *data) { traceNote(fieldsOf(*note), data); }};
}

bool attachAdvice(TraceOptions &options, unsigned flags, Message &error) {
  setTracedValues(options.values);
  traceTiming.slowIn = options.slowIn.empty() ? nullptr : &options.slowIn;
  state->advice = attach(specFor(options, flags),
                         {.shortcut = recorder::shortcut(),
                          .selected = selected,
                          .values = &options.values,
                          .slowIn = traceTiming.slowIn,
                          .drops = options.overhead != 0,
                          .underCosts = &tracedUnderCosts},
                         error);
  if (state->advice && options.overhead != 0)
    dropping::begin(*state->advice, options.overhead,
                    weft_aspect_option(options.aspect, "overhead")->value);
  return state->advice != nullptr;
}

void detachAdvice() {
  dropping::end();
  if (state->advice)
    detach(*std::exchange(state->advice, nullptr));
}

bool configure(const weft_aspect &aspect, Message &error) {
  TraceOptions *const options = readTraceOptions(aspect, nullptr, error);
  if (!options)
    return false;
  if (!state->fromWeft)
    recorder::prepareForForks();
  state->fromWeft = state->latest = options;
  return true;
}

bool configureIfNeeded(Message &error) {
  if (state->fromWeft)
    return true;
  const weft_aspect *const aspect = newAspect("trace", "", error);
  return aspect && configure(*aspect, error);
}

TraceOptions *optionsFor(const char *given, Message &error) {
  if (!*given)
    return state->latest;
  Array<char> text;
  if (!combineOptions(given, *state->fromWeft, state->latest->pointcut, state->begun, text, error))
    return nullptr;
  for (TraceOptions *known : state->known)
    if (std::strcmp(known->aspect->text, text.data()) == 0)
      return known;
  const weft_aspect *const aspect = newAspect("trace", text.data(), error);
  TraceOptions *const options =
      aspect ? readTraceOptions(*aspect, &state->fromWeft->recorder, error) : nullptr;
  // A rules file may have changed by next time.
  if (options && !std::strchr(text.data(), '@'))
    state->known.push(options);
  return options;
}

// A mistake in a pointcut must not use up the one chance to say how to record.
bool begin(TraceOptions &options, unsigned flags, Message &error) {
  if ((flags == 0 && !wouldAttach(specFor(options, flags), error)) ||
      !recorder::start(options.recorder, error))
    return false;
  state->begun = &options;
  return true;
}

bool turnOnWith(TraceOptions &options, unsigned flags, Message &error) {
  if (!options.slowIn.empty() && (state->begun ? *state->begun : options).recorder.slowNs == 0)
    return error.fail("slow-in= says which functions slow= is for; add slow=, as in slow=10ms");
  if (!(state->begun ? fitsBegunTrace(options, *state->begun, error)
                     : begin(options, flags, error)))
    return false;
  const bool wasOn = state->advice != nullptr;
  detachAdvice();
  if (attachAdvice(options, flags, error)) {
    state->latest = &options;
    return true;
  }
  if (Message ignored; wasOn)
    attachAdvice(*state->latest, WEFT_ALLOW_UNMATCHED, ignored);
  return false;
}

} // namespace

bool tracing::configureByDefault(Message &error) {
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  return configureIfNeeded(error);
}

bool tracing::turnOn(const char *given, unsigned flags, Message &error) {
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  TraceOptions *const options = configureIfNeeded(error) ? optionsFor(given, error) : nullptr;
  return options && turnOnWith(*options, flags, error);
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
    status.add("tracing %s into ", state->latest->pointcut);
  else
    status.add("not tracing; ");
  recorder::describeStatus(status);
}

bool initTrace(weft_aspect *aspect, weft_error *error) {
  static constinit bool named;
  const RuntimeScope scope;
  const Lock lock(state->mutex);
  if (std::exchange(named, true) || state->begun)
    return weft_fail(error, "a process has one trace; give all its options to one `trace`");
  Message message;
  return (configure(*aspect, message) &&
          (!state->latest->startsOn ||
           turnOnWith(*state->latest, WEFT_REPORT_UNMATCHED, message))) ||
         failWith(error, message);
}

} // namespace weft
