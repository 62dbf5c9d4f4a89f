// Where an aspect's text goes: standard error, or the end of the file that `to=` names. Appending
// loses nothing that was there, and lets the processes of one run share the file.
#pragma once

#include "runtime/platform/Files.h"

#include <atomic>
#include <weft/weft.h>

namespace weft {

class Output {
public:
  bool open(const weft_aspect &aspect, weft_error *error);
  // In one piece, and never to a descriptor that the program has reused. It needs a RuntimeScope.
  void write(std::span<const char> text);
  // Whether it is standard error, and that is a terminal.
  bool isTerminal() const;

private:
  // Minus the error number if the file is out of reach.
  int currentDescriptor();

  const char *aspect_ = nullptr;
  const char *path_ = nullptr;
  platform::FileIdentity identity_;
  std::atomic<int> descriptor_ = platform::StandardError;
  std::atomic<bool> toldOfFailure_ = false;
};

// For short texts: what is past 127 bytes is cut.
[[gnu::format(printf, 2, 3)]] void appendFormatted(Array<char> &text, const char *format, ...);

} // namespace weft
