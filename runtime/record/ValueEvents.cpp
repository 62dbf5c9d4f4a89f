#include "runtime/record/ValueEvents.h"

#include "runtime/capture/SiteValues.h"
#include "runtime/record/Dropping.h"
#include "runtime/record/Events.h"
#include "runtime/record/Shortcuts.h"

#include <alloca.h>

namespace weft {
namespace {

// Stored with release, before the trace's advice is attached. Only that advice reads it.
constinit std::atomic<ValueOptions *> currentOptions;

// The route that the call would take without values, which decides how it is timed.
Route timingRoute() { return traceTiming.adaptive ? Route::RecordAdaptive : Route::RecordExact; }

// As tryAppendPlain, with the payload.
auto appenderFor(const ScalarRecipe &recipe, Frame &frame) {
  return [&recipe, values = frame.values()](ThreadLog &log, std::uint64_t what, std::uint64_t ticks)
             __attribute__((always_inline)) {
               return tryAppendWith(log, what, ticks, recipe.slots(),
                                    [&](RawSlot *payload) { recipe.fill(values, payload); });
             };
}

template <class Record> void withPayload(Frame &frame, Moment moment, Record record) {
  // Calls that a formatter makes are not recorded, and must not be formatted.
  if (thisThread.insideRuntime())
    return record({});
  const ValueOptions &options = tracedValues();
  const std::size_t room = options.payloadBytes();
  auto *const bytes = static_cast<std::uint8_t *>(alloca(room));
  ThreadLog *const log = isUsable(thisThread.log) ? thisThread.log : nullptr;
  const std::uint64_t start = log && dropping::isOn() ? readTicks() : 0;
  const std::size_t size =
      options.capture(frame, moment, {bytes, room}, log ? log->identity.tid : 0);
  if (start != 0)
    log->review.captureTicks += readTicks() - start;
  record({bytes, size});
}

} // namespace

ValueOptions &tracedValues() { return *currentOptions.load(std::memory_order_acquire); }

void setTracedValues(ValueOptions &options) {
  currentOptions.store(&options, std::memory_order_release);
}

void enterWithValues(Frame &frame) {
  const ScalarRecipe &recipe = knownValuesOf(*frame.site).entry;
  if (!recipe.applies() || !tryEnter(frame, *frame.site, timingRoute(), appenderFor(recipe, frame)))
    recordEntryAndValues(frame);
  frame.route = Route::RecordValues;
}

void leaveWithValues(Frame &frame, weft_ending ending) {
  const ScalarRecipe &recipe = knownValuesOf(*frame.site).result;
  frame.route = timingRoute();
  if (!recipe.applies() || !hasResult(frame, ending) ||
      !tryLeave(frame, appenderFor(recipe, frame)))
    recordExitAndResult(frame, ending);
}

[[gnu::noinline]] void recordEntryAndValues(Frame &frame) {
  withPayload(frame, Moment::Entry, [&](Payload payload) { recordEntry(frame, payload); });
}

[[gnu::noinline]] void recordExitAndResult(Frame &frame, weft_ending ending) {
  if (!hasResult(frame, ending))
    return recordExit(frame, ending);
  withPayload(frame, Moment::Return, [&](Payload payload) { recordExit(frame, ending, payload); });
}

} // namespace weft
