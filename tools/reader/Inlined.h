// The reader's inner loop, as a template. A visitor that does little for each call spends most of its
// time being called, unless it is compiled into the loop.
#pragma once

#include "tools/reader/CallStack.h"

namespace weft::reader {

struct PlainEvents {
  CallStack &stack; // which visits all calls
  const Function *functions;
  const Event *next, *end;

  // Returns the first event that needs more thought.
  template <class AnyVisitor> const Event *playTo(AnyVisitor &visitor) const {
    return stack.playPlainEvents(functions, next, end, visitor);
  }
};

// A visitor that is also one of these is given its plain events in bulk.
class EventPlayer {
public:
  virtual const Event *play(const PlainEvents &events) = 0;

protected:
  ~EventPlayer() = default;
};

// The same visitor, but faster if its enter() and leave() are inline.
template <class Base> class Inlined final : public Base, public EventPlayer {
public:
  using Base::Base;

  const Event *play(const PlainEvents &events) override { return events.playTo(*this); }
};

} // namespace weft::reader
