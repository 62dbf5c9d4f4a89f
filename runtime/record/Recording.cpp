#include "runtime/record/Recording.h"

#include "runtime/platform/Process.h"
#include "runtime/record/Timing.h"
#include "runtime/support/Report.h"
#include "runtime/support/Run.h"

namespace weft {

WEFT_NOT_IN_BSS constinit std::atomic<Recording *> recording;
constinit writer::RunPage noWriter{.demand = writer::RunPage::Seen, .tick = ~std::uint64_t{0}};

const char *failureText(int failure) {
  if (failure == WriterLink::WriterIsAbsent)
    return "the process weft-writer is stopped or was killed";
  const char *const text = format::lossText(failure);
  return text ? text : platform::errorText(failure);
}

int Recording::open() {
  Run &run = thisRun();
  const writer::Settings forWriter{.directory = settings.directory,
                                   .isRing = isRing(),
                                   .archivedBuffers = settings.archivedBuffers,
                                   .usesCycleCounter = traceTiming.cycleCounter,
                                   .keptSnapshots = settings.keptSnapshots,
                                   .maxBytes = settings.maxBytes,
                                   .run = run.id,
                                   .secret = run.secret,
                                   .rootProcess = run.rootProcess};
  const writer::Hello hello{run.secret, process, traceTiming.hookCost, settings.texts.size()};
  const int failure = link.connect(forWriter, writerKey, hello, settings.texts);
  state = failure ? State::Off : State::On;
  if (failure)
    return failure;
  run.secret = link.welcome().secret;
  names.sendNew(link);
  return 0;
}

bool Recording::openIfUnopened() {
  if (state == State::Unopened) {
    const Lock lock(openingMutex);
    // A vfork child shares its parent's memory, and must not open the trace under its own name.
    if (state == State::Unopened && platform::processId() == process.pid)
      if (const int failure = open())
        reportFailureToOpen(failure);
  }
  return state == State::On;
}

void Recording::reportFailureToOpen(int failure) {
  if (!link.welcome().isOldNews)
    report(Message().add(
        "recording has stopped, and the program runs on: process %u cannot write a trace in %s: %s",
        process.pid, link.welcome().failure ? link.welcome().path : settings.directory,
        failureText(failure)));
}

} // namespace weft
