#include "runtime/advice/Exceptions.h"

#include "runtime/advice/Listeners.h"
#include "runtime/capture/ProcessMemory.h"
#include "runtime/capture/ThrownTypes.h"
#include "runtime/capture/ValueOptions.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/support/SizedStruct.h"

namespace weft {
namespace {

static_assert(static_cast<int>(NoteKind::Thrown) == WEFT_THROWN &&
              static_cast<int>(NoteKind::Caught) == WEFT_CAUGHT);

// The exception for which a frame is being left.
WEFT_THREAD_LOCAL const _Unwind_Exception *unwinding;

abi::Thrown thrownOf(const weft_exception &event) {
  return {static_cast<const abi::TypeInfo *>(event.type_info), event.object};
}

weft_exception eventOf(weft_exception_step step, abi::Thrown thrown, const Site &site,
                       const char *file = "", std::uint32_t line = 0) {
  const ThrownType type = typeOf(thrown);
  return {step,        type.name,        type.withBases, thrown.object,
          thrown.type, functionOf(site), file,           line};
}

Subject subjectOf(const weft_exception &event) {
  const Site &site = siteOf(event.function);
  const Binary *const binary = findBinary(site);
  Subject subject = binary ? binary->subjectOf(site) : Subject{site.facts()};
  subject.exceptionTypes = event.types;
  return subject;
}

} // namespace

void announceException(weft_exception_step step, abi::Thrown thrown, const Site &site,
                       const char *file, std::uint32_t line, const Plan *plan) {
  const auto wants = [&](const Slot &slot) {
    return slot.spec.exception && (!plan || std::ranges::count(plan->all(), &slot) != 0);
  };
  const auto deliver = [&](const Slot &slot) {
    const Binary *const binary = findBinary(site);
    const weft_exception event = eventOf(step, thrown, site, file, line);
    if (!binary || !slot.pointcut.matchesAndTracks(subjectOf(event)))
      return;
    // A function that no advice is on has no id yet. Whoever gives it one gives the same.
    if (std::atomic_ref id(stateOf(site).id); id.load(std::memory_order_relaxed) == 0)
      id.store(binary->idOf(site), std::memory_order_relaxed);
    slot.spec.exception(&event, slot.spec.data);
  };
  forEachListener(identityOf(0, __builtin_frame_address(0)), wants, deliver);
}

void unwind(Frame &frame, const _Unwind_Exception &exception, void (*leave)(Frame &, weft_ending)) {
  if (abi::endsThread(exception))
    return leave(frame, WEFT_THREAD_EXITED);
  // Inside a `proceed`, the call is not over: `instead` advice may yet catch the exception.
  if (frame.route == Route::Advice && frame.first == 0)
    announceException(WEFT_UNWOUND, abi::thrownIn(exception), *frame.site, "", 0, frame.plan);
  const _Unwind_Exception *const outer = std::exchange(unwinding, &exception);
  leave(frame, WEFT_THREW);
  unwinding = outer;
}

bool describeUnwinding(const Frame &frame, weft_exception &event) {
  // The shortcuts keep no site in the frame.
  const Site *const site = findSite(format::RawEvent{frame.identity}.function());
  if (!site || !unwinding)
    return false;
  event = eventOf(WEFT_UNWOUND, abi::thrownIn(*unwinding), *site);
  return true;
}

ExceptionNote::ExceptionNote(const weft_exception &event, const ValueOptions &values)
    : NoteFields{.kind = static_cast<NoteKind>(event.step),
                 .name = event.type,
                 .bases = std::strchr(event.types, '\n') + 1,
                 .function = event.step == WEFT_UNWOUND ? "" : weft_function_name(event.function),
                 .file = event.file,
                 .line = event.line} {
  if (event.object && values.selects(subjectOf(event)))
    readMessage(event, values);
}

void ExceptionNote::readMessage(const weft_exception &event, const ValueOptions &values) {
  std::size_t limit = values.limits().characters;
  const char *text = nullptr;
  if (name == "const char *" || name == "char *") {
    platform::ProcessMemory memory;
    const std::size_t size = MemoryReader(memory).read(
        thrownText_, *static_cast<const std::uintptr_t *>(event.object), sizeof thrownText_);
    text = size != 0 ? thrownText_ : nullptr;
    limit = std::min(limit, size - 1);
  } else if (values.callsWhat()) {
    const RuntimeScope unhooked;
    text = abi::callWhat(thrownOf(event));
  } else {
    text = abi::storedMessage(thrownOf(event));
  }
  if (!text)
    return;
  hasMessage = true;
  message = {text, strnlen(text, limit)};
  isCut = text[message.size()] != '\0';
}

} // namespace weft

using namespace weft;

const void *weft_exception_as(const weft_exception *exception, const char *mangledType) {
  return abi::partOf(thrownOf(*exception), mangledType);
}

const char *weft_exception_what(const weft_exception *exception) {
  return abi::callWhat(thrownOf(*exception));
}

bool weft_call_exception_sized(const weft_call *call, weft_exception *exception, size_t size) {
  const Frame &frame = frameOf(call);
  weft_exception event;
  if (frame.phase != Phase::After || frame.ending != WEFT_THREW || !describeUnwinding(frame, event))
    return false;
  writeSized(exception, size, event);
  return true;
}
