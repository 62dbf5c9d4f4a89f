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
#include "runtime/advice/ThreadMarks.h"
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
                    .flags = WEFT_REPORT_UNMATCHED,
                    .under = weft_aspect_pointcut(&aspect, "under"),
                    .exception = TakesNotes ? exception : nullptr},
                   {.reentrant = true,
                    .values = values,
                    .note = TakesNotes ? note : nullptr,
                    .stackChanged = changeStack},
                   message);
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
    return thread ? claimed(thread->marks[slot_->index].record) : nullptr;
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

  static void note([[maybe_unused]] const NoteFields &fields, [[maybe_unused]] void *self) {
    if constexpr (TakesNotes)
      static_cast<CallFollower *>(self)->owner_->note(fields);
  }

  static void exception(const weft_exception *event, void *self) {
    if (event->step != WEFT_UNWOUND)
      note(ExceptionNote(*event, *static_cast<CallFollower *>(self)->values_), self);
  }

  static void changeStack(void *self, void *&record, std::uint64_t event) {
    // A thread must know its own stack before it has a call in a fiber.
    if (record || format::RawEvent{event}.kind() == format::RawKind::SwitchAway)
      if (Record *const own = static_cast<CallFollower *>(self)->claimed(record))
        own->add(event, nullptr);
  }

  static void keepOnlyOwnRecords() {
    for (CallFollower *each = newest; each; each = each->older_) {
      const ThreadMarks *const thread = thisThread.ownMarks;
      auto *const own =
          static_cast<Record *>(thread ? thread->marks[each->slot_->index].record : nullptr);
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
  Slot *slot_ = nullptr;
  ThreadRecords<Record> records_;
};

} // namespace weft
