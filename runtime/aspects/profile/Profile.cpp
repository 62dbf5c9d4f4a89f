#include "runtime/aspects/profile/Profile.h"

#include "runtime/advice/Attach.h"
#include "runtime/advice/ThreadMarks.h"
#include "runtime/aspects/Aspects.h"
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/Output.h"
#include "runtime/aspects/profile/DirectCounting.h"
#include "runtime/aspects/profile/PrintLog.h"
#include "runtime/aspects/profile/ProfileLog.h"
#include "runtime/aspects/profile/ThreadTables.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/platform/WatchedCalls.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

using profile::LogHeader;

constexpr const char *Keys[] = {"under", "to", "format", "every", "collector", nullptr};

constexpr std::uint64_t Millisecond = 1'000'000;
// No kernel's tick is shorter.
constexpr std::uint64_t SamplePeriodNs = Millisecond;
constexpr std::uint64_t SamplesPerProcessTime = 16;
constexpr std::uint64_t LongestSilenceNs = 10'000 * Millisecond;

struct Settings {
  const char *pointcut = nullptr, *under = nullptr;
  Output *output = nullptr; // null with a collector
  std::uint64_t collector = 0, everyNs = 0;
  bool isJson = false, isRequested = false;
};

// Notices that `weft profile` has finished, or has been killed.
class Heartbeat {
public:
  // One gap counts for at most `longestGapNs`, since both processes may have been stopped together.
  bool hasEnded(LogHeader &header, std::uint64_t longestGapNs) {
    const std::uint32_t beat = std::atomic_ref(header.heartbeat).load(std::memory_order_relaxed);
    const std::uint64_t now = platform::monotonicNs();
    const std::uint64_t gap = std::min(now - std::exchange(lastLookNs_, now), longestGapNs);
    silenceNs_ = std::exchange(lastBeat_, beat) == beat ? silenceNs_ + gap : 0;
    if (silenceNs_ > LongestSilenceNs)
      header.flags |= LogHeader::WasAbandoned;
    return beat == LogHeader::Stop || silenceNs_ > LongestSilenceNs;
  }

private:
  std::uint32_t lastBeat_ = LogHeader::Stop;
  std::uint64_t lastLookNs_ = 0, silenceNs_ = 0;
};

struct Profile {
  // Whoever holds it takes no other lock but the allocator's.
  Mutex mutex;
  // The thread that sets Changing starts or ends the profile, without the lock.
  enum class State : std::uint8_t { Free, Changing, Running } state = State::Free;
  Settings settings;
  Slot *advice = nullptr;
  ProfileLog log;
  Heartbeat heartbeat;
  std::uint64_t nextPrintNs = 0;

  bool changeState(State from, State to) {
    const Lock lock(mutex);
    return state == from && (state = to, true);
  }
};
using State = Profile::State;

constinit Immortal<std::array<Profile, MaxProfiles>> profiles;
// Whose calls the profiles count. A child of vfork shares them with that process.
constinit std::atomic<std::uint32_t> countedProcess;

std::size_t indexOf(const Profile &profile) { return &profile - profiles->data(); }

// The advice, for the calls that a gate does not count by itself.
void countCall(weft_call *call, void *data) {
  Profile &profile = *static_cast<Profile *>(data);
  const Site &site = *frameOf(call).site;
  if (tryCount(ownTable(indexOf(profile)), stateOf(site).id))
    return;
  const RuntimeScope scope;
  CountTable **const tables = claimTables();
  const Lock lock(profile.mutex);
  if (profile.log.isOpen() && tables)
    profile.log.count(site, tables[indexOf(profile)]);
  else if (profile.log.isOpen())
    profile.log.header().flags |= LogHeader::RanOutOfMemory;
}

bool isWanted(const Slot &advice) {
  const Mark *const mark =
      thisThread.ownMarks ? &thisThread.ownMarks->marks[advice.index] : nullptr;
  return !advice.under ||
         (mark && (mark->under || mark->underAtHome) && mark->underSince == advice.since);
}

void takeSample(const weft_sample *sample, void *data) {
  Profile &profile = *static_cast<Profile *>(data);
  const Lock lock(profile.mutex);
  if (profile.state != State::Running || !profile.log.isOpen())
    return;
  profile.log.header().sampledNs += sample->cpu_ns;
  if (isWanted(*profile.advice))
    profile.log.addSample(static_cast<const Sample &>(*sample), *profile.advice);
  if (profile.log.header().samples % SamplesPerProcessTime == 0)
    profile.log.noteProcessTime();
}

int end(void *data) {
  Profile &profile = *static_cast<Profile *>(data);
  stopSampling(&profile);
  // A child may have been forked before attach() had returned the slot.
  for (Slot *slot : slotsEverUsed())
    if (slot->since != Detached && slot->spec.data == &profile)
      detach(*slot);
  if (indexOf(profile) == 0) {
    const Lock lock(registryMutex());
    stopCountingDirectly();
  }
  const Lock lock(profile.mutex);
  profile.log.close();
  profile.state = State::Free;
  return 0;
}

void endIfCollectorHasGone(Profile &profile, std::uint64_t longestGapNs) {
  {
    const Lock lock(profile.mutex);
    if (profile.state != State::Running || profile.settings.collector == 0 ||
        !profile.heartbeat.hasEnded(profile.log.header(), longestGapNs))
      return;
    profile.state = State::Changing;
  }
  platform::runOnWorkStack(end, &profile);
}

int printSoFar(void *data) {
  Profile &profile = *static_cast<Profile *>(data);
  Array<std::uint8_t> bytes;
  Output *output = nullptr;
  {
    const Lock lock(profile.mutex);
    if (!profile.log.isOpen())
      return 0;
    profile.log.noteProcessTime();
    if (output = profile.settings.output; !output)
      return 0;
    profile.log.copyTo(bytes);
  }
  Array<char> text;
  printLog(bytes.span(),
           {profile.settings.isJson, output->isTerminal() ? profile::RowsOnTerminal : 0}, text);
  if (bytes.failed() || text.failed())
    report(Message().add("profile: memory ran out, so it is not printed"));
  else
    output->write(text.span());
  return 0;
}

bool isPrintDue(Profile &profile) {
  const Lock lock(profile.mutex);
  const std::uint64_t now = platform::monotonicNs();
  if (profile.state != State::Running || profile.settings.everyNs == 0 || now < profile.nextPrintNs)
    return false;
  profile.nextPrintNs = UINT64_MAX;
  return true;
}

// Printing may take longer than `every=`, and the program must still get on.
void planNextPrint(Profile &profile) {
  const Lock lock(profile.mutex);
  profile.nextPrintNs = platform::monotonicNs() + profile.settings.everyNs;
}

void afterSample(void *data) {
  constexpr std::uint64_t LongestGapNs = 200 * Millisecond;
  Profile &profile = *static_cast<Profile *>(data);
  if (isPrintDue(profile)) {
    platform::runOnWorkStack(printSoFar, data);
    planNextPrint(profile);
  }
  endIfCollectorHasGone(profile, LongestGapNs);
}

int openLog(Profile &profile) {
  planNextPrint(profile);
  const Lock lock(profile.mutex);
  profile.heartbeat = {};
  return profile.log.open(profile.settings.collector, profile.settings.pointcut);
}

// The child reports only what it does itself.
void restartInChild() {
  countedProcess = platform::processId();
  keepTablesAfterFork();
  for (Profile &profile : *profiles) {
    profile.log.abandonParents();
    const bool goesOn = profile.state == State::Running && !profile.settings.isRequested;
    if (goesOn ? openLog(profile) != 0 : profile.state != State::Free)
      end(&profile);
  }
}

void finish(void *data) {
  Profile &profile = *static_cast<Profile *>(data);
  const RuntimeScope scope;
  if (const Lock lock(profile.mutex); profile.state != State::Running)
    return;
  stopSampling(&profile);
  platform::runOnWorkStack(printSoFar, data);
  // An exit handler may call _exit, and the profile is printed once.
  const Lock lock(profile.mutex);
  profile.settings.output = nullptr;
}

// A forked worker usually ends with _exit, which shuts no aspect down.
void finishAllAtOnce() {
  if (platform::processId() == countedProcess && !thisThread.insideRuntime())
    for (Profile &profile : *profiles)
      finish(&profile);
}

// Only the first can count in gates, which `under=` rules out.
Profile *claimProfile(const Settings &settings) {
  for (Profile &profile : *profiles)
    endIfCollectorHasGone(profile, UINT64_MAX);
  for (Profile &profile : std::span(*profiles).subspan(settings.under ? 1 : 0))
    if (profile.changeState(State::Free, State::Changing)) {
      const Lock lock(profile.mutex);
      profile.settings = settings;
      return &profile;
    }
  return nullptr;
}

bool sample(Profile &profile, Message &error) {
  const SampleListener listener{
      {.period_ns = SamplePeriodNs, .depth = MaxSampleDepth, .take = takeSample, .data = &profile},
      afterSample};
  if (!startSampling(listener, error))
    return false;
  // In a child the sampler must start afresh first, so this comes after it.
  if (countedProcess.exchange(platform::processId()) == 0) {
    afterEveryFork(restartInChild);
    platform::runBeforeExitAtOnce(finishAllAtOnce);
  }
  return true;
}

// False without an error if this process has outlived `weft profile`.
bool count(Profile &profile, Message &error) {
  const Settings &settings = profile.settings;
  if (const int failure = openLog(profile))
    return (failure != ECONNREFUSED || settings.isRequested) &&
           error.fail("cannot get memory for the profile: %s", platform::errorText(failure));
  const AdviceExtras inGates{.shortcut = Route::Count, .selected = countDirectly};
  profile.advice = attach(
      {.pointcut = settings.pointcut,
       .before = countCall,
       .data = &profile,
       .flags = WEFT_REENTRANT | (settings.isRequested ? 0U : unsigned{WEFT_REPORT_UNMATCHED}),
       .under = settings.under},
      indexOf(profile) == 0 ? inGates : AdviceExtras{}, error);
  return profile.advice != nullptr;
}

Profile *start(const Settings &settings, Message &error) {
  const RuntimeScope scope;
  Profile *const profile = claimProfile(settings);
  if (!profile) {
    error.add("%zu profiles are running, which is the limit", MaxProfiles);
    return nullptr;
  }
  if (!sample(*profile, error) || !count(*profile, error)) {
    end(profile);
    return nullptr;
  }
  profile->changeState(State::Changing, State::Running);
  return profile;
}

bool readSettings(const weft_aspect &aspect, Settings &settings, weft_error *error) {
  settings.pointcut = *aspect.pointcut ? aspect.pointcut : "all";
  settings.under = weft_aspect_pointcut(&aspect, "under");
  const weft_option *const format = weft_aspect_option(&aspect, "format");
  const weft_option *const every = weft_aspect_option(&aspect, "every");
  if (!weft_aspect_allow(&aspect, Keys, error) ||
      !weft_option_duration(every, &settings.everyNs, error) ||
      !weft_option_count(weft_aspect_option(&aspect, "collector"), &settings.collector, error))
    return false;
  if (every && settings.everyNs == 0)
    return weft_fail(error, "every= needs a time of more than zero, such as 10s");
  settings.isJson = format && std::strcmp(format->value, "json") == 0;
  if (format && !settings.isJson && std::strcmp(format->value, "text") != 0)
    return weft_fail(error, "format= is text or json, not '%s'", format->value);
  if (settings.collector != 0)
    return true;
  settings.output = create<Output>();
  return settings.output ? settings.output->open(aspect, error) : weft_fail(error, "out of memory");
}

} // namespace

bool initProfile(weft_aspect *aspect, weft_error *error) {
  Settings settings;
  if (!readSettings(*aspect, settings, error))
    return false;
  wakeAdvice();
  Message message;
  aspect->data = start(settings, message);
  aspect->shutdown = aspect->data ? finish : nullptr;
  return message.empty() || failWith(error, message);
}

bool startProfileOnRequest(std::string_view options, Message &error) {
  const weft_aspect *const aspect = newAspect("profile", options, error);
  if (!aspect)
    return false;
  Settings settings{.isRequested = true};
  if (weft_error reason; !readSettings(*aspect, settings, &reason))
    return error.fail("%s", reason.message);
  return start(settings, error) != nullptr;
}

} // namespace weft
