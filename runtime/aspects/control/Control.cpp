// The `control` aspect: lets the same user steer the process, by `weft ctl` or a signal.
//
// Requests are carried out in signal handlers. That is safe at any instant: the runtime never calls
// malloc or the loader, and blocks signals while it holds a lock.
#include "common/abi/Control.h"
#include "runtime/aspects/BuiltIn.h"
#include "runtime/aspects/profile/Profile.h"
#include "runtime/aspects/trace/Tracing.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/platform/Signals.h"
#include "runtime/platform/Sockets.h"
#include "runtime/record/Recorder.h"
#include "runtime/support/PublicError.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

using control::Verb;
using control::Verdict;

constexpr const char *Keys[] = {"signal", "snapshot", nullptr};

constinit bool isStarted;
constinit int toggleSignal, snapshotSignal;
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
    return recorder::snapshot(recorder::Wait::UntilCopied, answer);
  case Verb::Profile:
    return startProfileOnRequest(options, answer);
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
  if (!platform::peerOf(peer).isOwnUserOrRoot)
    return answer.fail("it belongs to another user; run weft ctl as that user");
  Array<char> request;
  if (!platform::readAll(peer, control::MaxRequestBytes, request) || request.empty() ||
      !request.push('\0'))
    return answer.fail(
        "the request is incomplete, or longer than 1 MiB; put long lists in a @FILE");
  return carryOut(static_cast<Verb>(request[0]), &request[1], answer);
}

int answerAt(void *number) {
  const platform::Descriptor peer =
      platform::connectTo(control::NamePrefix, reinterpret_cast<std::uintptr_t>(number));
  if (peer.failure())
    return peer.failure();
  Message answer;
  const Verdict verdict = serveRequest(peer.get(), answer) ? Verdict::Done : Verdict::Refused;
  platform::sendAll(peer.get(), format::bytesOf(verdict));
  platform::sendAll(peer.get(), {reinterpret_cast<const std::uint8_t *>(answer.text()),
                                 std::strlen(answer.text())});
  return 0;
}

void onRequest(void *number) {
  const RuntimeScope scope;
  platform::runOnWorkStack(
      [](void *own) { return platform::runWithSpareDescriptors(answerAt, own); }, number);
}

// A ring is of use only once it has been saved, so turning it off takes a snapshot too.
bool toggle(Message &result) {
  if (!tracing::isOn())
    return tracing::turnOn("", WEFT_ALLOW_UNMATCHED, result);
  tracing::turnOff();
  return recorder::snapshot(recorder::Wait::UntilCopied, result);
}

int obeySignal(void *number) {
  Message result;
  const bool done = *static_cast<int *>(number) == toggleSignal
                        ? toggle(result)
                        : recorder::snapshot(recorder::Wait::UntilCopied, result);
  const Lock lock(failureMutex);
  signalFailure = done ? Message() : result;
  return 0;
}

void onSignal(int number) {
  const RuntimeScope scope;
  platform::runOnWorkStack(obeySignal, &number);
}

bool readSignal(const weft_option *option, int &number, weft_error *error) {
  return !option || (number = platform::signalNamed(option->value)) != 0 ||
         weft_fail(error, "%s=%s: expected a signal that can be caught, such as USR2", option->key,
                   option->value);
}

} // namespace

bool initControl(weft_aspect *aspect, weft_error *error) {
  if (isStarted)
    return weft_fail(error, "it is named twice; give all its options to one `control`");
  if (*aspect->pointcut)
    return weft_fail(error, "it takes no pointcut; use 'control;trace:%s,start=off'",
                     aspect->pointcut);
  if (!weft_aspect_allow(aspect, Keys, error) ||
      !readSignal(weft_aspect_option(aspect, "signal"), toggleSignal, error) ||
      !readSignal(weft_aspect_option(aspect, "snapshot"), snapshotSignal, error))
    return false;
  if (toggleSignal && toggleSignal == snapshotSignal)
    return weft_fail(error, "signal= and snapshot= need different signals");
  if (Message message; !tracing::configureByDefault(message))
    return failWith(error, message);
  for (const int number : {toggleSignal, snapshotSignal})
    if (number)
      platform::handleSignal(number, onSignal);
  isStarted = true;
  platform::handleQueuedSignal(control::Signal, onRequest);
  const RuntimeScope scope;
  const Lock lock(registryMutex());
  platform::watchLibraryCalls();
  return true;
}

} // namespace weft
