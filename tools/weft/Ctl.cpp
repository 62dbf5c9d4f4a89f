// `weft ctl`: steers the tracing in a running process. common/abi/Control.h has the protocol.
#include "common/abi/Control.h"
#include "common/pointcut/AspectOptions.h"
#include "tools/cli/Text.h"
#include "tools/reader/Liveness.h"
#include "tools/weft/Commands.h"
#include "tools/weft/Interrupt.h"
#include "tools/weft/Terms.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <poll.h>
#include <random>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace weft {
namespace {

namespace fs = std::filesystem;

const std::map<std::string, control::Verb> &verbs() {
  static const std::map<std::string, control::Verb> byName = {{"on", control::Verb::On},
                                                              {"off", control::Verb::Off},
                                                              {"snapshot", control::Verb::Snapshot},
                                                              {"status", control::Verb::Status}};
  return byName;
}

struct Settings {
  std::int64_t process = 0;
  std::string verb;
  std::vector<std::string> pointcut;
};

// The process connects to a socket of ours.
class Connection {
public:
  explicit Connection(pid_t process) : process_(process) {
    std::random_device random;
    const std::uint64_t number = std::uniform_int_distribution<std::uint64_t>()(random);
    sockaddr_un address{.sun_family = AF_UNIX};
    const char *const end =
        fmt::format_to(address.sun_path + 1, "{}{:x}", control::NamePrefix, number);
    if (bind(listener_, reinterpret_cast<const sockaddr *>(&address),
             end - reinterpret_cast<char *>(&address)) != 0 ||
        listen(listener_, 1) != 0)
      throw cli::Failure(fmt::format("cannot make a socket: {}", std::strerror(errno)));
    // The thread that was chosen may end before it takes the signal.
    for (int attempt = 0; attempt < 2 && socket_ < 0; ++attempt)
      awaitProcess(interruptForControl(process, number));
    if (socket_ < 0)
      failToReach(process, "it is not listening; start the woven program with WEFT=control, and "
                           "run weft ctl in its network namespace");
    const timeval patience{.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }
  Connection(const Connection &) = delete;
  Connection &operator=(const Connection &) = delete;
  ~Connection() {
    close(socket_);
    close(listener_);
  }

  std::string ask(std::string_view request) const {
    // A process that refuses does not read, and its answer says why.
    send(socket_, request.data(), request.size(), MSG_NOSIGNAL);
    shutdown(socket_, SHUT_WR);
    std::string answer;
    char piece[4096];
    for (ssize_t size; (size = recv(socket_, piece, sizeof piece, 0)) > 0;)
      answer.append(piece, size);
    if (answer.empty())
      failToReach(process_, "it did not answer; it may have ended, or be stopped");
    return answer;
  }

private:
  // The handler blocks the signal while it runs. Once the signal is neither pending nor blocked, no
  // handler of Weft's is going to connect.
  void awaitProcess(pid_t thread) {
    constexpr int WaitMs = 100, MostWaits = 100;
    pollfd arrival{.fd = listener_, .events = POLLIN};
    for (int waits = 0, quietWaits = 0; quietWaits < 3 && socket_ < 0; ++waits) {
      if (waits == MostWaits)
        failToReach(process_,
                    "it did not answer; its threads block all signals, or are stuck in the kernel");
      if (poll(&arrival, 1, WaitMs) <= 0) {
        quietWaits = isControlSignalPending(process_, thread) ? 0 : quietWaits + 1;
        continue;
      }
      socket_ = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
      ucred peer{};
      socklen_t size = sizeof peer;
      if (getsockopt(socket_, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.pid != process_)
        close(std::exchange(socket_, -1));
    }
  }

  pid_t process_;
  int listener_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  int socket_ = -1;
};

// The process has gone on already, and the writer has the file locked until it is whole.
void awaitSnapshot(pid_t process, const std::string &path) {
  const auto wasRemoved = [&] { return access(path.c_str(), F_OK) != 0 && errno == ENOENT; };
  if (access(path.c_str(), R_OK) != 0)
    return;
  reader::awaitWriter(reader::File(path));
  if (wasRemoved())
    failToReach(process, "the snapshot could not be written; check the free space and max-size=");
}

// The process has a current folder of its own.
std::string withAbsolutePath(const AspectOption &item) {
  if (item.key.empty())
    return withAbsoluteFile(item.value);
  const std::string value = item.key == "dir" && !item.value.empty()
                                ? withQuotes(fs::absolute(withoutQuotes(item.value)).native())
                                : withAbsoluteFile(item.value);
  return fmt::format("{}={}", item.key, value);
}

std::string optionsToSend(const std::vector<std::string> &arguments) {
  std::vector<std::string> terms;
  for (const std::string &argument : arguments) {
    Array<AspectOption> items;
    if (Message error; !splitOptions(argument, items, error))
      throw cli::Failure(error.text());
    for (const AspectOption &item : items)
      terms.push_back(withAbsolutePath(item));
  }
  return fmt::format("{}", fmt::join(terms, ","));
}

int steer(const Settings &settings) {
  const control::Verb verb = verbs().at(settings.verb);
  if (verb != control::Verb::On && !settings.pointcut.empty())
    throw cli::Failure(fmt::format("`{}` takes no pointcut; only `on` does", settings.verb));
  const std::string request = static_cast<char>(verb) + optionsToSend(settings.pointcut);
  const auto process = static_cast<pid_t>(std::clamp<std::int64_t>(settings.process, 0, INT32_MAX));
  const std::string answer = Connection(process).ask(request);
  if (answer[0] != static_cast<char>(control::Verdict::Done))
    failToReach(process, answer.c_str() + 1);
  if (verb == control::Verb::Snapshot)
    awaitSnapshot(process, answer.substr(1));
  fmt::print("{}\n", cli::terminalText(answer.substr(1)));
  return 0;
}

} // namespace

cli::Command ctlCommand() {
  const auto settings = std::make_shared<Settings>();
  std::vector<std::string> names;
  for (const auto &[name, verb] : verbs())
    names.push_back(name);
  return {.name = "ctl",
          .summary = "Turn tracing on or off in a process that was started with WEFT=control",
          .examples = "  weft ctl 4711 on 'class:shop::Store+'\n"
                      "  weft ctl 4711 on ring=4M,overhead=3%\n"
                      "  weft ctl 4711 snapshot      save the rings, and print the file's path\n"
                      "  weft ctl 4711 off",
          .options = {{.names = "PID",
                       .value = &settings->process,
                       .help = "The process",
                       .required = true},
                      {.names = "ACTION",
                       .value = &settings->verb,
                       .help = "What to do",
                       .choices = names,
                       .required = true},
                      {"POINTCUT", &settings->pointcut,
                       "For `on`: what to trace from now, with any options of the trace aspect; "
                       "put -- before an exclusion"}},
          .run = [settings] { return steer(*settings); }};
}

} // namespace weft
