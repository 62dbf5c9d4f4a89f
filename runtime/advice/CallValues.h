// What advice reads and changes in a call: `this`, the arguments and the result.
//
// A call has at most one result at a time. Whoever replaces it destroys it first, so each is
// destroyed once.
#pragma once

#include "common/values/Signature.h"
#include "runtime/core/Frame.h"

namespace weft {

// Whether the call's receiver is this object or a part of it.
bool isCallOn(Frame &frame, const void *object, std::size_t size);

// Destroys the result, if there is one. False, dropping it, if its destructor is not known.
bool discardResult(Frame &frame);
// Ends the process unless the caller can be returned to without the body's help.
void requireResult(Frame &frame);

struct Integer {
  bool isNegative;
  std::uint64_t magnitude;
};

// The bits of an integer type, without its sign.
std::uint64_t valueBitsOf(const ValueType &type);
// Writes the number as an object of that type. False if it does not fit.
bool storeInteger(Integer number, const ValueType &type, void *place);

// Ends the process with "advice on NAME PROBLEM".
[[noreturn, gnu::cold, gnu::format(printf, 2, 3)]] void misuse(const Frame &frame,
                                                               const char *problem, ...);

} // namespace weft
