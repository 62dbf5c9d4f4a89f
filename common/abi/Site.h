// What the plugin puts into a binary and the runtime reads: sites, call frames and hook names.
#pragma once

#include "common/abi/FunctionFacts.h"

#include <cstddef>
#include <cstdint>

// Raised whenever anything in this file changes meaning. It is part of the name of a hook that every
// woven object calls, so an object for another version fails to link or load.
#define WEFT_WEAVE_VERSION 2
#define WEFT_QUOTE(number) #number
#define WEFT_WITH_VERSION(name, number) name "_v" WEFT_QUOTE(number)
#define WEFT_VERSIONED(name) WEFT_WITH_VERSION(name, WEFT_WEAVE_VERSION)

namespace weft {

constexpr std::uint32_t WeaveVersion = WEFT_WEAVE_VERSION;

// An array of Site. The name is a C identifier so that linkers define its bounds.
inline constexpr char SiteSection[] = "weft_sites";

// An address stored as its distance from this field, which needs no relocation at load time.
struct Relative {
  std::int32_t offset;

  // In integers, or the compiler would take the result to point into this object.
  char *get() const {
    return reinterpret_cast<char *>(reinterpret_cast<std::intptr_t>(this) + offset);
  }
};

// Zero-filled writable memory, one per site. A gate tests the first byte, and the rest is the
// runtime's. A gate that opens in error does no harm, since the runtime checks the state again.
constexpr std::size_t SiteStateBytes = 24;
// For a site without a signature, which has no values to describe.
constexpr std::size_t SmallStateBytes = 16;

// The first byte of a state: zero while dormant, this for a call that needs a frame, and more for
// one that is only recorded.
constexpr std::uint8_t GateNeedsFrame = 1;

// A gate in machine code jumps to a stub before its function. Just before the stub is its link, a
// Relative to the site. The stub reaches the runtime's trampoline with these in scratch registers:
//
//   r10, x9    the address of the link
//   eax, w11   a CallShape
//   r11, x10   for an exact function its twin, and else null
struct CallShape {
  // Zero, or NoNesting for a function that makes guaranteed tail calls.
  std::uint16_t tailChain;
  std::uint8_t stackWords;   // of arguments, which the trampoline must copy
  std::uint8_t bodyDistance; // from the link

  static constexpr std::uint16_t NoNesting = 0xFFFF;
};

// Where things lie around a light function's gate.
struct GateShape {
  std::uint8_t stubDistance; // back from the gate
  std::uint8_t isPatched;    // a NOP, rather than a test of the state
  std::uint16_t unused;
};

struct Site {
  Relative state;
  Relative texts[FunctionTexts.size()];
  std::uint32_t line;
  std::uint32_t flags;
  // Both are zero unless the function is light and its gate is in machine code.
  Relative gate;
  GateShape shape;
  // Zero unless the result needs a destructor and the function's object file uses that one.
  Relative destroyResult;

  auto resultDestructor() const {
    return reinterpret_cast<void (*)(void *)>(destroyResult.offset != 0 ? destroyResult.get()
                                                                        : nullptr);
  }
  bool hasMachineGate() const { return gate.offset != 0; }

  FunctionFacts facts() const {
    FunctionFacts facts{.line = line, .flags = flags};
    for (std::size_t index = 0; index < FunctionTexts.size(); ++index)
      facts.*FunctionTexts[index] = texts[index].get();
    return facts;
  }
};
static_assert(sizeof(Site) == 64 && alignof(Site) == 4);

// An armed call has a frame on its stack: this many bytes for the runtime, then the arguments and
// the result, at the offsets that the site's signature gives.
constexpr std::size_t FrameHeaderBytes = 128;

// The runtime's entry points. runtime/entry/Hooks.h declares them and says when each is called.
namespace hook {
inline constexpr char AddBinary[] = WEFT_VERSIONED("__weft_add_binary");
inline constexpr char RemoveBinary[] = "__weft_remove_binary";
inline constexpr char Trampoline[] = "__weft_trampoline";
inline constexpr char Enter[] = "__weft_enter";
inline constexpr char Proceed[] = "__weft_proceed";
inline constexpr char Leave[] = "__weft_leave";
inline constexpr char Unwind[] = "__weft_unwind";
inline constexpr char Jump[] = "__weft_jump";
inline constexpr char Land[] = "__weft_land";
inline constexpr char SwitchAway[] = "__weft_switch_away";
inline constexpr char SwitchBack[] = "__weft_switch_back";
inline constexpr char Throw[] = "__weft_throw";
inline constexpr char Rethrow[] = "__weft_rethrow";
inline constexpr char RethrowPointer[] = "__weft_rethrow_pointer";
inline constexpr char CleanUp[] = "__weft_clean_up";
inline constexpr char Catch[] = "__weft_catch";
inline constexpr char Active[] = "__weft_active";
} // namespace hook

} // namespace weft
