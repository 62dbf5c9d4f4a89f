// What the plugin puts into a binary and the runtime reads: sites, call frames and hook names.
#pragma once

#include "common/abi/FunctionFacts.h"

#include <cstddef>
#include <cstdint>

namespace weft {

// Raised whenever anything in this file changes meaning. The runtime refuses any other.
constexpr std::uint32_t WeaveVersion = 1;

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

// Zero-filled writable memory, one per site. The gate tests the first pointer-sized word, and the
// rest is the runtime's.
constexpr std::size_t SiteStateBytes = 24;

// A light function's gate may be in machine code, and then has a larger state. The gate jumps to a
// stub before the function, which puts the state's address in a scratch register (r11 or x17) and
// jumps through the pointer at TrampolineOffset. Just before the stub is a Relative to the site.
constexpr std::size_t LightStateBytes = SiteStateBytes + 16;
constexpr std::size_t TrampolineOffset = SiteStateBytes;

// Where things lie around such a gate.
struct GateShape {
  std::uint8_t stubDistance; // back from the gate
  std::uint8_t gateBytes;    // the body follows
  std::uint8_t isPatched;    // a NOP, rather than a test of the state
  std::uint8_t stackWords;   // of arguments, which a trampoline must copy
};

struct Site {
  Relative state;
  Relative texts[FunctionTexts.size()];
  std::uint32_t line;
  std::uint32_t flags;
  // Both are zero unless the gate is in machine code.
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
static_assert(sizeof(Site) == 60 && alignof(Site) == 4);

// An armed call has a frame on its stack: this many bytes for the runtime, then the arguments and
// the result, at the offsets that the site's signature gives.
constexpr std::size_t FrameHeaderBytes = 128;

// The runtime's entry points. runtime/entry/Hooks.h declares them and says when each is called.
namespace hook {
inline constexpr char AddBinary[] = "__weft_add_binary";
inline constexpr char RemoveBinary[] = "__weft_remove_binary";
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
inline constexpr char Token[] = "__weft_token";
} // namespace hook

} // namespace weft
