// Changes machine code that other threads may be running.
#pragma once

#include <cstdint>

namespace weft::platform {

struct CodeSegment {
  const char *begin = nullptr;
  const char *end = nullptr;
  int protection = 0;

  bool holds(const char *address) const { return address >= begin && address < end; }
};

// Empty if no loaded binary has code there.
CodeSegment codeSegmentAt(const void *address);

// The pages from `first` to `last` stay executable, and are writable until endPatching. Returns
// zero, or minus the error number.
int beginPatching(const CodeSegment &segment, char *first, char *last);
void endPatching(const CodeSegment &segment, char *first, char *last);

// Turns a gate's NOP into a jump back by `distance` bytes, or that jump into the NOP, with one
// store. False if something else is there.
bool switchGate(char *gate, unsigned distance, bool jumps);

} // namespace weft::platform
