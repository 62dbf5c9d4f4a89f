// Finds out how a process ended, though the writer is not its parent and cannot wait for it.
#pragma once

#include "common/format/Format.h"
#include "runtime/platform/Files.h"

namespace weft::writer {

class ProcessWatch {
public:
  bool watch(std::uint32_t process);
  // For where locks cannot tell it.
  void awaitExit() const;
  // Once its memory is gone.
  format::ProcessEnd askKernel() const;

private:
  bool hasExitedWithin(long nanoseconds) const;
  bool findStatus(int &status) const;

  std::uint32_t process_ = 0;
  platform::Descriptor handle_; // a pidfd
};

} // namespace weft::writer
