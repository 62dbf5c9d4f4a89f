// The `control` aspect: lets the same user steer tracing from outside, by `weft ctl` or a signal.
#include "common/abi/Control.h"
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/trace/Tracing.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Signals.h"
#include "runtime/platform/Sockets.h"
#include "runtime/record/Recorder.h"
#include "runtime/support/Fork.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

using control::Verb;
using control::Verdict;

constexpr const char *Keys[] = {"signal", "snapshot", nullptr};

struct SignalAction {
  int number = 0;
  std::atomic<std::uint32_t> pending = 0;
};

constinit SignalAction toggleSignal;
constinit SignalAction snapshotSignal;
constinit Event signalled;

// A signal has nobody to answer to, so its latest failure is shown with the status.
constinit Mutex failureMutex;
constinit Message signalFailure;

bool carryOut(Verb verb, const char *options, Message &answer) {
  switch (verb) {
  case Verb::On:
    if (!tracing::turnOn(options, 0, answer))
      return false;
    break;
  case Verb::Off:
    tracing::turnOff();
    break;
  case Verb::Snapshot:
    return recorder::snapshot(answer);
  case Verb::Status:
    break;
  default:
    return answer.fail("the request is from another version of Weft; use the program's own");
  }
  tracing::describeStatus(answer);
  if (const Lock lock(failureMutex); verb == Verb::Status && !signalFailure.empty())
    answer.add("; the last signal failed: %s", signalFailure.text());
  return true;
}

bool serveRequest(int peer, Message &answer) {
  if (!platform::isOwnUser(peer))
    return answer.fail("it belongs to another user; run weft ctl as that user");
  Array<char> request;
  if (!platform::readAll(peer, control::MaxRequestBytes, request) || request.empty() ||
      !request.push('\0'))
    return answer.fail(
        "the request is incomplete, or longer than 1 MiB; put long lists in a @FILE");
  return carryOut(static_cast<Verb>(request[0]), &request[1], answer);
}

struct Listening {
  const char *name;
  std::atomic<int> result = 1; // zero or minus the error number, once it is known
};

constinit Event listeningKnown;

void serveSocket(void *pointer) {
  auto &listening = *static_cast<Listening *>(pointer);
  const int listener = platform::listenAt(listening.name);
  listening.result = std::min(listener, 0);
  listeningKnown.announce();
  constexpr std::uint64_t RetryNs = 1'000'000'000;
  for (;;) {
    const int peer = platform::acceptPeer(listener);
    if (peer < 0) {
      platform::sleepNs(RetryNs);
      continue;
    }
    Message answer;
    const auto verdict =
        static_cast<char>(serveRequest(peer, answer) ? Verdict::Done : Verdict::Refused);
    platform::writeText(peer, {&verdict, 1});
    platform::writeText(peer, answer.text());
    platform::closeFile(peer);
  }
}

bool startListening(Message &error) {
  Message name;
  name.addText(control::NamePrefix);
  constexpr std::string_view Digits = "0123456789abcdefghijklmnopqrstuv";
  constexpr int RandomDigits = 6; // a thread's name has room for no more
  for (std::uint64_t bits = platform::randomNumber(), done = 0; done < RandomDigits; ++done)
    name.addText({&Digits[(bits >> 5 * done) % Digits.size()], 1});
  Listening listening{name.text()};
  if (!startService(name.text(), serveSocket, &listening, error))
    return false;
  for (std::uint32_t seen; seen = listeningKnown.count(), listening.result > 0;)
    listeningKnown.wait(seen);
  return listening.result == 0 ||
         error.fail("cannot listen for weft ctl: %s", platform::errorText(-listening.result));
}

void onSignal(int number) {
  ++(number == toggleSignal.number ? toggleSignal : snapshotSignal).pending;
  signalled.announce();
}

// A ring is of use only once it has been saved, so turning it off takes a snapshot too.
bool toggle(Message &result) {
  if (!tracing::isOn())
    return tracing::turnOn("", WEFT_ALLOW_UNMATCHED, result);
  tracing::turnOff();
  return recorder::snapshot(result);
}

void actOn(SignalAction &signal, bool (*act)(Message &)) {
  for (; signal.pending != 0; --signal.pending) {
    Message result;
    const bool done = act(result);
    const Lock lock(failureMutex);
    signalFailure = done ? Message() : result;
  }
}

void serveSignals(void * /*unused*/) {
  for (;;) {
    const std::uint32_t seen = signalled.count();
    actOn(snapshotSignal, recorder::snapshot);
    actOn(toggleSignal, toggle);
    signalled.wait(seen);
  }
}

bool startServices(Message &error) {
  return startListening(error) && ((!toggleSignal.number && !snapshotSignal.number) ||
                                   startService("weft-signals", serveSignals, nullptr, error));
}

void restartInChild() {
  new (&failureMutex) Mutex;
  toggleSignal.pending = snapshotSignal.pending = 0;
  if (Message error; !startServices(error))
    report(error);
}

bool readSignal(const weft_option *option, SignalAction &action, weft_error *error) {
  return !option || (action.number = platform::signalNamed(option->value)) != 0 ||
         weft_fail(error, "%s=%s: expected a signal that can be caught, such as USR2", option->key,
                   option->value);
}

} // namespace

bool initControl(weft_aspect *aspect, weft_error *error) {
  static constinit bool started;
  if (std::exchange(started, true))
    return weft_fail(error, "it is named twice; give all its options to one `control`");
  if (*aspect->pointcut)
    return weft_fail(error, "it takes no pointcut; use 'control;trace:%s,start=off'",
                     aspect->pointcut);
  if (!weft_aspect_allow(aspect, Keys, error) ||
      !readSignal(weft_aspect_option(aspect, "signal"), toggleSignal, error) ||
      !readSignal(weft_aspect_option(aspect, "snapshot"), snapshotSignal, error))
    return false;
  if (toggleSignal.number && toggleSignal.number == snapshotSignal.number)
    return weft_fail(error, "signal= and snapshot= need different signals");
  if (Message message; !tracing::configureByDefault(message) || !startServices(message))
    return failWith(error, message);
  for (const int number : {toggleSignal.number, snapshotSignal.number})
    if (number)
      platform::handleSignal(number, onSignal);
  afterEveryFork(restartInChild);
  return true;
}

} // namespace weft
