// The trace of this process, as the rest of the runtime sees it. There is at most one.
#pragma once

#include "common/support/Message.h"
#include "runtime/core/Binaries.h"
#include "runtime/core/Frame.h"
#include "runtime/platform/WatchedCalls.h"

namespace weft {

// The texts must last.
struct RecorderSettings {
  const char *directory = ""; // an absolute path
  const char *options = "";   // as the user gave them
  std::size_t ringBuffers = 0;
  std::size_t archivedBuffers = 0; // of those; see writer/RingArchive.h
  std::size_t keptSnapshots = 0;
  std::uint64_t maxBytes = 0;
  bool recordsArguments = false;
  // The directory was chosen by this process, and not by WEFT for the whole run.
  bool hasOwnDirectory = false;
  bool adaptive = false;
  std::uint64_t minNs = 0;
  std::uint64_t slowNs = 0;
  std::span<const char> texts; // of the Process block; start() fills it in
};

namespace recorder {

// Lets a forked child know the calls that were open. Call it once, and not in a signal handler.
void prepareForForks();

// Joins the run's writer, or starts it. Running short of space or memory is not a failure: the
// program runs on, and its events are counted as lost. Only one thread may be in this at a time.
bool start(const RecorderSettings &settings, Message &error);

// How a site may be handled when it is only being recorded.
Route shortcut();

// Puts the functions' names into the trace. It needs the registry's lock.
void describe(const Binary &binary, std::span<const Site *const> sites);

// Writes the rings to a file of their own. `result` gets its path, or the reason. A trace that is
// no ring has everything already, so this gives that trace's path.
// The file is locked until it is whole, so a caller that passes it on need not wait for that.
enum class Wait : bool { UntilCopied, UntilWritten };
bool snapshot(Wait wait, Message &result);
void snapshotForSlowCall();

// Adds the trace's path and how it is doing.
void describeStatus(Message &status);

// For the writer, which cannot tell these from a crash by itself. It is safe in a signal handler.
void announceEnding(platform::Ending ending);

// Says that a thread of this process has a new name, of which only 15 bytes are read.
void renameThread(std::uint32_t thread, const char *name);

// These two need a RuntimeScope.
void finish();
// Deletes the trace of a program that will not be run after all.
void discard();

} // namespace recorder
} // namespace weft
