// The advice of an aspect that follows each thread's open calls, with a Record for each thread.
//
// A Record has these methods:
//   adopt(owner)       a new thread takes it, perhaps from one that has ended
//   forked()           its thread is the one in a new child process
//   add(event, frame)  the `what` of a RawEvent; the frame is null for a change of stacks
//
// An Owner may have a method note(fields), for exceptions and the program's own events.
#pragma once

#include "runtime/advice/Attach.h"
#include "runtime/advice/Exceptions.h"
#include "runtime/advice/Listeners.h"
#include "runtime/aspects/FunctionNames.h"
#include "runtime/support/Fork.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/ThreadRecords.h"

namespace weft {

template <class Record, class Owner> class CallFollower {
public:
  // It follows the aspect's pointcut and `under=`, for good.
  bool start(const weft_aspect &aspect, Owner &owner, ValueOptions *values, weft_error *error) {
    owner_ = &owner;
    values_ = values;
    Message message;
    slot_ = attach({.pointcut = *aspect.pointcut ? aspect.pointcut : "all",
                    .before = enter,
                    .after = leave,
                    .data = this,
                    .flags = WEFT_REPORT_UNMATCHED | WEFT_REENTRANT,
                    .under = weft_aspect_pointcut(&aspect, "under"),
                    .exception = TakesNotes ? exception : nullptr,
                    .note = TakesNotes ? note : nullptr,
                    .stack_changed = changeStack},
                   {.values = values}, message);
    if (!slot_)
      return failWith(error, message);
    older_ = std::exchange(newest, this);
    if (!older_)
      afterEveryFork(keepOnlyOwnRecords);
    return true;
  }

  // Null inside the runtime, or if memory ran out.
  Record *ownRecord() {
    ThreadMarks *const thread = ownMarks();
    const Slot *const slot = slot_;
    return thread && slot ? claimed(thread->marks[slot->index].record) : nullptr;
  }

  template <class Visit> void forEach(Visit visit) { records_.forEach(visit); }

private:
  static constexpr bool TakesNotes = requires { &Owner::note; };

  Record *claimed(void *&place) {
    if (!place) [[unlikely]]
      claim(place);
    return static_cast<Record *>(place);
  }

  [[gnu::noinline]] void claim(void *&place) {
    const RuntimeScope scope;
    // A signal handler may have come first.
    if (!place && (place = records_.claim()))
      static_cast<Record *>(place)->adopt(*owner_);
  }

  void add(Frame &frame, format::RawKind kind) {
    if (Record *const record = claimed(threadRecordOf(frame)))
      record->add(frame.identity | static_cast<unsigned>(kind), &frame);
  }

  static void enter(weft_call *call, void *self) {
    rememberName(*frameOf(call).site);
    static_cast<CallFollower *>(self)->add(frameOf(call), format::RawKind::Enter);
  }

  static void leave(weft_call *call, void *self) {
    using format::RawKind;
    constexpr RawKind Kinds[] = {RawKind::Return, RawKind::Throw, RawKind::Cancel};
    static_cast<CallFollower *>(self)->add(frameOf(call), Kinds[frameOf(call).ending]);
  }

  void show([[maybe_unused]] const NoteFields &fields) {
    if constexpr (TakesNotes)
      owner_->note(fields);
  }

  static void note(const weft_note *note, void *self) {
    static_cast<CallFollower *>(self)->show(fieldsOf(*note));
  }

  static void exception(const weft_exception *event, void *data) {
    auto &self = *static_cast<CallFollower *>(data);
    if (event->step != WEFT_UNWOUND)
      self.show(ExceptionNote(*event, *self.values_));
  }

  static void changeStack(const weft_stack_change *change, void *data) {
    auto &self = *static_cast<CallFollower *>(data);
    // Another thread may get here before attach() has returned.
    const Slot *const slot = self.slot_;
    if (!slot)
      return;
    void *&record = thisThread.ownMarks->marks[slot->index].record;
    // A thread must know its own stack before it has a call in a fiber.
    if (record || change->step == WEFT_SWITCHING_AWAY)
      if (Record *const own = self.claimed(record))
        own->add(static_cast<const StackEvent *>(change)->event, nullptr);
  }

  static void keepOnlyOwnRecords() {
    for (CallFollower *each = newest; each; each = each->older_) {
      const ThreadMarks *const thread = thisThread.ownMarks;
      auto *const own =
          static_cast<Record *>(thread ? thread->marks[each->slot_.load()->index].record : nullptr);
      each->records_.keepAfterFork(own);
      // The others' threads may have been stopped in the middle of anything.
      each->forEach([&](Record &record, std::uint32_t /*thread*/) {
        if (&record == own)
          record.forked();
        else
          new (&record) Record{};
      });
    }
  }

  static inline CallFollower *newest;
  CallFollower *older_ = nullptr;
  Owner *owner_ = nullptr;
  const ValueOptions *values_ = nullptr;
  std::atomic<const Slot *> slot_ = nullptr;
  ThreadRecords<Record> records_;
};

} // namespace weft
