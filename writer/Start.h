// Starts the writer: the process that turns a run's full buffers into chunks.
//
// It is a copy of the process that starts it, and never calls exec. So it needs no file of its own,
// and `wait` does not see it. It lets go of all of the program's that it can, and then runs nothing
// but the code in this folder and what that includes. That code must not call the C library, whose
// functions the program may have replaced, or use thread-local storage.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::writer {

struct Settings {
  const char *directory; // an absolute path
  bool isRing;
  std::size_t archivedBuffers; // of each ring; see RingArchive.h
  bool usesCycleCounter;
  std::size_t keptSnapshots;
  std::uint64_t maxBytes; // or zero
  std::uint64_t run;
  std::uint64_t secret;
  // The run's first process, which need not be woven. It may yet start more processes.
  std::uint32_t rootProcess;
  // Under Valgrind or an emulator, whose own memory must stay. start() fills it in.
  bool isEmulated = false;
};

// It needs a RuntimeScope. Returns as platform::startHiddenProcess does.
int start(const Settings &settings, int listener);

} // namespace weft::writer
