// Turns the values in a call's frame into a payload. It takes no lock, allocates nothing, follows
// no pointer unchecked, and runs no code of the program's but its formatters.
#pragma once

#include "common/values/ValuePlan.h"
#include "runtime/capture/MemoryReader.h"

namespace weft {

struct CaptureLimits {
  static constexpr std::uint32_t MaxDepth = 8;

  std::uint32_t characters = 256; // of one text
  std::uint32_t elements = 16;    // of one list
  std::uint32_t depth = 3;        // of structs and lists inside each other
};

constexpr std::size_t NotFormatted = ~std::size_t{0};

// What a capture needs from the process that it runs in.
struct CaptureContext {
  CaptureLimits limits;
  MemorySource &memory;
  // Optional. Writes the object's text as snprintf would, or returns NotFormatted if the type has no
  // formatter. With no object, it only answers that.
  std::size_t (*format)(const ValuePlan::Type &type, const void *object, char *out,
                        std::size_t room) = nullptr;
  // Of the function's own binary, which cannot go while the function runs.
  BinaryConstants constants;
};

// `values` is the end of the frame's header. Returns the payload's size: what does not fit in `out`
// is cut.
std::size_t captureValues(const ValuePlan &plan, Moment moment, const void *values,
                          const CaptureContext &context, std::span<std::uint8_t> out);

} // namespace weft
